"""ai_record_history tells of no time, column or tenant that is hidden from the caller.

A record is given a past, one save at a time going backward, and the oracle's own
condition says in which of those states the caller would have seen it.
"""

import collections
import contextlib
import json
import random
import re

from answers import Gateway
from roles import Caller
from tap import require

TABLES = "c_bpartner c_invoice c_order c_payment m_product".split()
CALLERS = 5
RECORDS = 3
SAVES = 8
MISSING = 99999999
OTHER_TENANT = 777

# is_ruled: this save or a later one changed a column that the caller's rules read.
Entry = collections.namedtuple("Entry", "save column old new is_allowed is_ruled")


class History:
    def __init__(self, erp, copy):
        self.erp = erp
        self.copy = copy

    def check(self, seed):
        rng = random.Random(seed)
        counts = collections.Counter()
        for _ in range(CALLERS):
            caller = Caller(self.erp, rng)
            self.copy.build()
            with contextlib.closing(Gateway(caller)) as gateway:
                for table in sorted(self.copy.readable.intersection(TABLES)):
                    self._check_table(f"{seed} {rng.random()}", gateway, table, counts)
        require(counts["shown"] and counts["withheld"], f"too few changes: {counts}")
        return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))

    def _check_table(self, seed, gateway, table, counts):
        rng = random.Random(seed)
        rows = self.erp.column(
            f"SELECT to_jsonb(t)::text FROM adempiere.{table} t ORDER BY {table}_id"
        )
        rows = [json.loads(row, parse_float=str) for row in rows]
        visible = set(self.erp.column(f"SELECT {table}_id FROM copy.{table}"))
        for row in rng.sample(rows, RECORDS):
            record = row[f"{table}_id"]
            self.erp.run("DELETE FROM AD_ChangeLog")
            entries = list(self._write_past(rng, table, row, rows))
            answer = self._ask(gateway, table, record)
            if record in visible:
                self._judge(gateway, table, record, entries, answer)
                counts["shown"] += len(answer["rows"])
                counts["withheld"] += len(entries) - len(answer["rows"])
            else:
                missing = json.dumps(self._ask(gateway, table, MISSING))
                alike = json.loads(missing.replace(str(MISSING), str(record)))
                require(answer == alike and "rows" not in answer, f"leak: {answer}")
                counts["hidden records"] += 1

    def _write_past(self, rng, table, row, rows):
        ((condition, masked),) = self.erp.rows(
            "SELECT condition, masked FROM oracle.subject WHERE name = %s", table
        )
        columns = sorted(set(row) - {"ad_client_id", f"{table}_id"})
        ruled = [name for name in columns if re.search(rf"(?i)\b{name}\b", condition)]
        is_ruled = False
        after = row
        for save in range(SAVES, 0, -1):
            changed = set(rng.sample(columns, 3) + rng.sample(masked, len(masked[:1])))
            if ruled and rng.random() < 0.3:
                changed.add(rng.choice(ruled))
            changed = sorted(changed.intersection(columns))
            before = after | {name: rng.choice(rows)[name] for name in changed}
            is_ruled |= bool(set(changed).intersection(ruled))
            seen = all(self._passes(table, condition, s) for s in (before, after))
            for name in changed:
                is_allowed = seen and name not in masked
                entry = Entry(
                    save, name, before[name], after[name], is_allowed, is_ruled
                )
                self._log(table, after, entry)
                self._log(table, after | {"ad_client_id": OTHER_TENANT}, entry)
                yield entry
            after = before

    def _passes(self, table, condition, state):
        return self.erp.value(
            f"""SELECT ({condition.replace("%", "%%")}) IS TRUE
                FROM jsonb_populate_record(NULL::adempiere.{table}, %s) {table}""",
            json.dumps(state),
        )

    def _log(self, table, state, entry):
        """Each save is by another user, and each tenant has its own session."""
        self.erp.run(
            """INSERT INTO AD_ChangeLog (AD_ChangeLog_ID, CreatedBy, AD_Session_ID,
                   AD_Client_ID, AD_Org_ID, AD_Table_ID, AD_Column_ID, Record_ID,
                   OldValue, NewValue, EventChangeLog)
               SELECT %s, %s, %s, %s, %s, AD_Table_ID, AD_Column_ID, %s,
                      coalesce(%s::text, 'NULL'), coalesce(%s::text, 'NULL'), 'U'
               FROM AD_Column WHERE AD_Table_ID = %s AND lower(ColumnName) = %s""",
            *(entry.save, 100 + entry.save, state["ad_client_id"]),
            *(state["ad_client_id"], state["ad_org_id"], state[f"{table}_id"]),
            *(entry.old, entry.new, self.erp.ids[table], entry.column),
        )

    def _ask(self, gateway, table, record):
        answer = gateway.value(
            "SELECT ai_gateway.ai_record_history(%s, %s, 1000)", table, record
        )
        return {k: v for k, v in answer.items() if k not in ("elapsed_ms", "audit_id")}

    def _judge(self, gateway, table, record, entries, answer):
        where = f"{table} {record}: {answer}\n{entries}"
        require(answer["status"] == "Success", where)

        # A column's changes come newest first, and end where the history begins.
        shown = collections.Counter(row[4].lower() for row in answer["rows"])
        for entry in entries:
            if shown[entry.column] > 0:
                require(entry.is_allowed, f"leak of {entry} in {where}")
                shown[entry.column] -= 1
            else:
                require(entry.is_ruled or not entry.is_allowed, f"no {entry} {where}")
        require(shown.total() == 0, f"surplus changes in {where}")

        names = {}
        if "ad_user" in self.copy.readable:
            names = dict(self.erp.rows("SELECT ad_user_id, name FROM copy.ad_user"))
        require(all(row[2] == names.get(row[1]) for row in answer["rows"]), where)

        self.erp.run(
            """UPDATE AD_ChangeLog l SET OldValue = '987654', NewValue = 'poison'
               FROM AD_Column c, oracle.subject s
               WHERE c.AD_Column_ID = l.AD_Column_ID AND s.name = %s
                 AND (l.AD_Client_ID = %s OR lower(ColumnName) = ANY (s.masked)
                      AND s.condition !~* ColumnName)""",
            *(table, OTHER_TENANT),
        )
        require(self._ask(gateway, table, record) == answer, f"leak: {where}")
