"""What it costs to record the rows that a call reads.

A query takes turns between two tables with the same rows, of which one is recorded.
"""

import time
from statistics import median

from harness import Database

PLAIN, RECORDED = "C_BPartner", "Z_Partner"
QUERIES = {
    "one partner by key": (1000, "SELECT Name FROM {t} WHERE {t}_ID = 1000001"),
    "a page of 100": (
        500,
        "SELECT Name FROM {t} WHERE {t}_ID > 1000000 ORDER BY {t}_ID LIMIT 100",
    ),
    "a search of all names": (
        20,
        "SELECT Name FROM {t} WHERE Name ILIKE '%ner 123%'",
    ),
    "5,000 scattered rows": (
        20,
        "SELECT count(Name) FROM {t} WHERE {t}_ID < 1010000 AND {t}_ID % 2 = 1",
    ),
    "all rows": (20, "SELECT count(DISTINCT C_BP_Group_ID) FROM {t}"),
}


def copy_partners(db: Database) -> None:
    db.run(
        f"""SET search_path = adempiere;
        CREATE TABLE {RECORDED} (LIKE {PLAIN} INCLUDING ALL);
        INSERT INTO {RECORDED} SELECT * FROM {PLAIN};
        ALTER TABLE {RECORDED} RENAME {PLAIN}_ID TO {RECORDED}_ID;
        INSERT INTO AD_Table (AD_Table_ID, AD_Client_ID, Name, TableName, AccessLevel)
        VALUES (1000000, 0, 'Partner Copy', '{RECORDED}', '3');
        SELECT ai_gateway.record_reads('{RECORDED}')"""
    )
    db.run(f"VACUUM ANALYZE adempiere.{PLAIN}, adempiere.{RECORDED}")


def take_turns(db: Database, calls: int, sql: str) -> tuple[float, float]:
    """The median milliseconds without and with recording."""
    cursor = db.connect(db.agent)

    def timed(table: str) -> float:
        started = time.perf_counter()
        cursor.execute("SELECT ai_secure_query(%s)::text", (sql.format(t=table),))
        return 1000 * (time.perf_counter() - started)

    plain, recorded = zip(*[(timed(PLAIN), timed(RECORDED)) for _ in range(calls)])
    cursor.connection.close()
    return median(plain), median(recorded)


def last_record_bytes(db: Database) -> int:
    return db.run(
        """SELECT pg_column_size(AIG_RowsRead) FROM ai_gateway.AIG_QueryAudit
            ORDER BY AIG_QueryAudit_ID DESC LIMIT 1"""
    )[0][0]
