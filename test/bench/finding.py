"""ai_find over as many partners as the other parts have orders."""

import os
import time
from pathlib import Path

from harness import Database

# Names of three words, the first two made of syllables; about a third have an accent.
PARTNERS = """
INSERT INTO adempiere.C_BPartner (C_BPartner_ID, AD_Client_ID, Value, Name, C_BP_Group_ID, C_BPartner_UU)
SELECT 2000000 + n, 10, 'C' || 2000000 + n,
       initcap(s[1 + h %% 20] || s[1 + h / 20 %% 20] || s[1 + h / 400 %% 20] || ' ' ||
               s[1 + h / 8000 %% 20] || s[1 + h / 160000 %% 20] || s[1 + h / 3200000 %% 20])
           || (ARRAY[' GmbH', ' Ltd', ' Trading', ' & Co'])[1 + n %% 4],
       1, gen_random_uuid()
  FROM generate_series(1, %d) n, abs(hashint4(n)::bigint) h,
       string_to_array('an ber co dal en fi gar hol in jo kra lin mar no ost pe ri son tü wes', ' ') s
UNION ALL SELECT 2000000, 10, 'C2000000', 'Müller Großhandel', 1, NULL
"""

PLAIN_SCAN = """SELECT Name FROM adempiere.C_BPartner
                 WHERE AD_Client_ID = 10 AND (Name ILIKE '%muler%' OR Value ILIKE '%muler%')"""

# Each call, and the id that must come first.
CALLS = {
    "ai_find('muler grosshandel', 'C_BPartner')": 2000000,
    "ai_find('C2000123', 'C_BPartner')": 2000123,
    "ai_find('muler grosshandel')": 2000000,
}


def grow(db: Database) -> None:
    db.run(PARTNERS % db.orders)
    db.run("VACUUM (FREEZE, ANALYZE) adempiere.C_BPartner")
    for call, expected in CALLS.items():
        result = db.run(f"SELECT {call}", db.agent)[0][0]
        if [record["id"] for record in result.get("records", [])][:1] != [expected]:
            raise SystemExit(f"{call} gave {str(result)[:300]}")


def shrink(db: Database) -> None:
    db.run("DELETE FROM adempiere.C_BPartner WHERE C_BPartner_ID >= 2000000")
    db.run("VACUUM ANALYZE adempiere.C_BPartner")


def processor_ms(db: Database, user: str, sql: str) -> float:
    """Of the backend, and of its workers, which the postmaster accounts for."""

    def stat(pid: int) -> list[str]:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()

    def ticks() -> int:
        time.sleep(0.2)  # for the workers to end
        own = stat(cursor.connection.get_backend_pid())
        return sum(map(int, own[11:13] + stat(int(own[1]))[13:15]))

    cursor = db.connect(user)
    cursor.execute(sql)
    before = ticks()
    cursor.execute(sql)
    used = ticks() - before
    cursor.connection.close()
    return used * 1000 / os.sysconf("SC_CLK_TCK")
