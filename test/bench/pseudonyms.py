"""A page of people with pseudonyms, beside the same page with the values.

Two agents that differ in nothing else take turns call by call, so that whatever
else the machine does falls on both.
"""

import time
from statistics import median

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
        None,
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
    """The median milliseconds of each agent's call."""
    cursors = [db.connect(agent) for agent in agents]

    def timed(cursor) -> float:
        started = time.perf_counter()
        cursor.execute("SELECT ai_gateway.ai_secure_query(%s)::text", (sql,))
        return 1000 * (time.perf_counter() - started)

    turns = [[timed(cursor) for cursor in cursors] for _ in range(calls)]
    return [median(times) for times in zip(*turns)]
