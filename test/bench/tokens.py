"""A call with a person's token beside an agent's, on one connection each.

The two take turns call by call, so that whatever else the machine does falls on
both.  Everyone has made a call before the timing begins.
"""

import time
from statistics import median

from harness import Database

CROWD = 1000
CALLS = 3000
NORTH_SALES = 103
CALL = """SELECT ai_secure_query(
    'SELECT DocumentNo, DateOrdered, DocStatus, GrandTotal FROM C_Order'
    ' WHERE C_Order_ID = %s', signature => %s)::text"""


def sign_in_crowd(db: Database) -> list[str]:
    """Makes the portal, and returns what it would send for each person."""
    ids = f"generate_series(900001, {900000 + CROWD}) id"
    tokens = db.run(
        f"""SET search_path = ai_gateway_internal, adempiere;
        SELECT ai_gateway.create_portal('bench_tokens');
        SELECT ai_gateway.admit_role('{NORTH_SALES}', tables => '{{*}}',
                                     calls_per_minute => 2000000000);
        INSERT INTO AD_User (AD_User_ID, AD_Client_ID, Name) SELECT id, 10, id FROM {ids};
        INSERT INTO AD_User_Roles (AD_User_ID, AD_Client_ID, AD_Role_ID)
        SELECT id, 10, {NORTH_SALES} FROM {ids};
        ANALYZE AD_User, AD_User_Roles;
        SELECT issue_token(start_sign_in(id, 'personal', 'benchmark', '1 day'),
                           'personal', '1 day') FROM {ids}"""
    )
    db.run("ANALYZE ai_gateway.token, ai_gateway.sign_in")
    return [f"{token} 192.0.2.1 https://erp.example/mcp" for (token,) in tokens]


def take_turns(db: Database, signatures: list[str]) -> tuple[float, ...]:
    """The median milliseconds of the agent's call, a person's, a person's first on the
    connection, and their first after an ANALYZE has emptied its caches."""
    agent, portal = db.connect(db.agent), db.connect("bench_tokens")

    def timed(cursor, number: int, signature: str | None) -> float:
        started = time.perf_counter()
        cursor.execute(CALL, (10001 + number % 100, signature))
        return 1000 * (time.perf_counter() - started)

    firsts = [timed(portal, 0, signature) for signature in signatures]
    pairs = [
        (timed(agent, n, None), timed(portal, n, signatures[n % len(signatures)]))
        for n in range(CALLS)
    ]
    agents, peoples = zip(*pairs)
    db.run("ANALYZE AD_Client")
    agains = [timed(portal, 0, signature) for signature in signatures]
    return median(agents), median(peoples), median(firsts), median(agains)
