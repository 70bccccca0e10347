"""Figure relations and measures give what their definitions give on the oracle's copy.

The exceptions to the promise, every_allocation and every_rate, here too read the real
tables.  So hidden allocations stay as they are, but for those of hidden documents.
"""

import contextlib
import json
import random
import re

from psycopg2.errors import UndefinedColumn, UndefinedTable

from answers import REFUSED, Copy, Gateway
from erp import BUSINESS, Erp
from properties import PLANNERS, differences
from queries import Call
from roles import Caller
from tap import require

AS_OF = "date '2026-04-30'"
TAMPERED = [table for table in BUSINESS if table != "c_allocationline"]
DIMENSIONS = [None, "partner", "product", "org", "month", "partner_group"]

BASICS = """
    CREATE SCHEMA figures;
    CREATE FUNCTION figures.missing_rate(text, text, date) RETURNS numeric
    LANGUAGE plpgsql STABLE AS $$ BEGIN RAISE invalid_parameter_value; END $$;
    -- Behind a function, so that no view stands in the way of a migration.
    CREATE FUNCTION figures.allocations() RETURNS SETOF record LANGUAGE sql STABLE AS $$
    SELECT l.C_Invoice_ID, l.C_Payment_ID, l.Amount, l.DiscountAmt, l.WriteOffAmt,
           h.C_Currency_ID, h.DateTrx, h.DateAcct, h.AD_Client_ID, h.AD_Org_ID
      FROM adempiere.C_AllocationLine l
      JOIN adempiere.C_AllocationHdr h USING (C_AllocationHdr_ID)
      JOIN oracle.caller c ON c.client = h.AD_Client_ID AND c.client = l.AD_Client_ID
     WHERE l.IsActive = 'Y' AND h.IsActive = 'Y' $$;
    CREATE FUNCTION figures.rates() RETURNS SETOF record LANGUAGE sql STABLE AS $$
    SELECT C_Currency_ID, C_Currency_ID_To, C_ConversionType_ID, ValidFrom, ValidTo,
           MultiplyRate, r.IsActive::text, AD_Client_ID, AD_Org_ID
      FROM adempiere.C_Conversion_Rate r
      JOIN oracle.caller c ON r.AD_Client_ID IN (0, c.client) $$;
    CREATE VIEW figures.every_rate AS SELECT * FROM figures.rates() r (
        C_Currency_ID numeric, C_Currency_ID_To numeric, C_ConversionType_ID numeric,
        ValidFrom timestamp, ValidTo timestamp, MultiplyRate numeric, IsActive text,
        AD_Client_ID numeric, AD_Org_ID numeric);
    CREATE VIEW figures.every_allocation AS SELECT * FROM figures.allocations() a (
        C_Invoice_ID numeric, C_Payment_ID numeric, Amount numeric, DiscountAmt numeric,
        WriteOffAmt numeric, C_Currency_ID numeric, DateTrx timestamp,
        DateAcct timestamp, AD_Client_ID numeric, AD_Org_ID numeric)"""

POISON_ALLOCATIONS = """
    UPDATE adempiere.C_AllocationLine l SET Amount = 987654
     WHERE NOT EXISTS (SELECT FROM copy.C_Invoice WHERE C_Invoice_ID = l.C_Invoice_ID)
       AND NOT EXISTS (SELECT FROM copy.C_Payment WHERE C_Payment_ID = l.C_Payment_ID)"""


def steady(result: dict) -> dict:
    return {k: v for k, v in result.items() if k not in ("elapsed_ms", "audit_id")}


class Figures:
    """Keeps each relation as a view of the copy, in schema "figures"."""

    def __init__(self, erp: Erp, copy: Copy) -> None:
        self.erp = erp
        self.copy = copy
        self.words: dict[str, set[str]] = {}
        self.numbers: dict[str, list[str]] = {}
        erp.run(BASICS)
        copy.reader.run("SET search_path = copy, figures")
        for name in erp.figure_relations:
            self._define(name)

    def _define(self, name: str) -> None:
        """A relation that needs a column which the sample lacks is left out."""
        if name in self.words:
            return
        sql = self.erp.figure_relations[name]
        words = self.words[name] = set(re.findall(r"\w+", sql.lower()))
        for inner in re.findall(r"(?i)\b(?:FROM|JOIN)\s+(\w+)", sql):
            if inner in self.erp.figure_relations:
                self._define(inner)
                words |= self.words[inner]
                sql = sql.replace(f"{inner}($1)", inner)
        sql = sql.replace("$1", f"({AS_OF})")
        try:
            self.copy.reader.run(f"CREATE VIEW figures.{name} AS {sql}")
        except (UndefinedColumn, UndefinedTable):
            return
        self.numbers[name] = self.erp.column(
            """SELECT attname::text FROM pg_attribute WHERE attrelid = %s::regclass
                  AND atttypid = 'numeric'::regtype ORDER BY attnum""",
            f"figures.{name}",
        )

    def _calls(self, name: str, rng: random.Random) -> list[Call]:
        """All of the relation, and a condition that fails on a poisoned value."""
        dated = "$1" in self.erp.figure_relations[name]
        item = f"{name}({AS_OF})" if dated else name
        tables = self.words[name].intersection(self.erp.figure_tables)
        trap = f"1 / (abs({rng.choice(self.numbers[name])}) - 987654) IS NOT NULL"
        return [
            Call(shape.format(item), None, shape.format(name), tables, None)
            for shape in ["SELECT * FROM {}", "SELECT count(*) FROM {} WHERE " + trap]
        ]

    def _judge(self, name: str, call: Call, got) -> None:
        """A mask may refuse, but may not go into a figure."""
        masked = self.erp.column(
            "SELECT unnest(masked) FROM oracle.subject WHERE name = ANY (%s)",
            list(call.relations),
        )
        if got == REFUSED and self.words[name].intersection(masked):
            return
        expected = self.copy.answer(call)
        if got.status == expected.status == "Error":
            got, expected = got.content[0], expected.content[0]
            require(got == expected, f"{call.sql}: error {got}, not {expected}")
        else:
            require(got == expected, f"{call.sql}: {differences(expected, got)}")

    def _measure(self, gateway: Gateway, measure: str, kind: str, by) -> dict:
        arguments = {"measures": [measure], "by": [by] if by else []}
        if kind == "flow":
            arguments |= {"date_from": "2000-01-01", "date_to": "2026-04-30"}
        call = "SELECT ai_gateway.ai_call_tool('ai_measure', %s)::text"
        return steady(json.loads(gateway.value(call, json.dumps(arguments))))

    def check(self, seed: str, planner: str) -> str:
        rng = random.Random(seed)
        caller = Caller(self.erp, rng)
        self.copy.build()
        cases = [
            (name, call) for name in self.numbers for call in self._calls(name, rng)
        ]
        measures = [
            (*row, rng.choice(DIMENSIONS))
            for row in self.erp.rows(
                "SELECT name, kind FROM ai_gateway_internal.stock_measure ORDER BY 1"
            )
        ]

        with contextlib.closing(Gateway(caller, PLANNERS[planner])) as gateway:
            answers = [gateway.ask(call) for _, call in cases]
            sums = [self._measure(gateway, *measure) for measure in measures]
            for (name, call), (got, _) in zip(cases, answers):
                self._judge(name, call, got)
            try:
                self.erp.run(POISON_ALLOCATIONS)
                self.erp.run("CALL oracle.tamper(%s, %s)", TAMPERED, rng.random())
                for (_, call), before in zip(cases, answers):
                    after = gateway.ask(call)
                    require(after == before, f"leak: {call.sql}\n{before}\n{after}")
                for measure, before in zip(measures, sums):
                    after = self._measure(gateway, *measure)
                    require(after == before, f"leak: {measure}\n{before}\n{after}")
            finally:
                self.erp.run("CALL oracle.restore(%s)", BUSINESS)

        rows = sum(got.status == "Success" and bool(got.content) for got, _ in answers)
        figures = sum(bool(result.get("rows")) for result in sums)
        return (
            f"{rows} of {len(cases)} queries and"
            f" {figures} of {len(measures)} measures had rows,"
            f" on {', '.join(self.numbers)}"
        )
