"""A page of people with pseudonyms, beside the same page with the values.

Two agents that differ in nothing else take turns call by call, so that whatever
else the machine does falls on both.
"""

from pathlib import Path

from harness import Database

PEOPLE = 10000
FIRST_ID = 3000001
KEYS = f"AD_User_ID BETWEEN {FIRST_ID} AND {FIRST_ID + 99} ORDER BY AD_User_ID"
PAGE = "SELECT AD_User_ID, Name, Value, EMail, Phone, Birthday, IsActive FROM AD_User"

# Each query, how often it is asked, and the ratio that it should stay within.
QUERIES = {
    "100 people, by key": (
        f"{PAGE} WHERE {KEYS}",
        1000,
        1.5,
    ),
    "100 people, every column": (
        f"SELECT * FROM AD_User WHERE {KEYS}",
        500,
        1.5,
    ),
    f"the first 100 of {PEOPLE:,} by name": (
        f"{PAGE} ORDER BY Name LIMIT 100",
        50,
        1.5,
    ),
    f"distinct addresses of {PEOPLE:,}": (
        "SELECT count(DISTINCT EMail) FROM AD_User",
        50,
        None,
    ),
}


def grow(db: Database) -> list[str]:
    """Adds the people, and returns the two agents."""
    choices = ["shown", "pseudonyms"]
    db.run(
        f"""INSERT INTO adempiere.AD_User (AD_User_ID, AD_Client_ID, Name, Value, EMail,
                                           Phone, Birthday)
            SELECT {FIRST_ID} + n, 10, 'Person Number ' || n, 'person' || n,
                   'person' || n || '@harbor.example', '+1 555 01' || n, date '1970-01-01' + n
            FROM generate_series(0, {PEOPLE - 1}) n;
            SELECT ai_gateway.create_agent('{db.name}_' || choice, 'North Sales',
                       tables => '{{*}}', calls_per_minute => 2000000000,
                       personal_data => choice)
            FROM unnest(ARRAY{choices}) choice"""
    )
    db.run("VACUUM ANALYZE adempiere.AD_User")
    return [f"{db.name}_{choice}" for choice in choices]


def shrink(db: Database) -> None:
    last = FIRST_ID + PEOPLE - 1
    db.run(
        f"DELETE FROM adempiere.AD_User WHERE AD_User_ID BETWEEN {FIRST_ID} AND {last}"
    )
    db.run("VACUUM ANALYZE adempiere.AD_User")


def take_turns(db: Database, agents: list[str], sql: str, calls: int) -> list[float]:
    """The milliseconds of processor time that each agent's backend spends on a call."""
    cursors = [db.connect(agent) for agent in agents]

    def spent_after(turns: int) -> list[int]:
        for cursor in cursors * turns:
            cursor.execute("SELECT ai_gateway.ai_secure_query(%s)::text", (sql,))
        pids = [cursor.connection.get_backend_pid() for cursor in cursors]
        return [int(Path(f"/proc/{p}/schedstat").read_text().split()[0]) for p in pids]

    warm = spent_after(2)
    return [(end - start) / 1e6 / calls for start, end in zip(warm, spent_after(calls))]
