"""Checks of an agent's answers.  Each raises Failure, or returns a remark."""

import re
from collections import Counter

import psycopg2.errors

import stock
from database import MAX_ROWS
from reference import REDACTED
from tap import Failure, require

SEMICOLON = re.compile(r";[\s;]*(--.*)?\s*$")
LIMIT = re.compile(r"(?i)\b(LIMIT \d+|FETCH FIRST \d+ ROWS? ONLY)\s*$")

# Equal on both sides only if every value of every row is.
FINGERPRINT = """SELECT count(*),
    sum(('x' || left(md5(whole_row::text), 15))::bit(60)::bigint) FROM {} whole_row"""


def bag(rows):
    return Counter(map(repr, rows))


class Checks:
    def __init__(self, copy, agent, reference):
        self.db = copy
        self.agent = agent
        self.reference = reference

    def succeeds(self, sql):
        result = self.agent.ask(sql)
        require(result["status"] == "Success", f"{sql}\n{result}")
        return result

    def right_rows(self, sql):
        return f"{self._compare(sql)['row_count']} rows"

    def _compare(self, sql):
        result = self.succeeds(sql)
        rows = result["rows"]
        sql = SEMICOLON.sub("", sql)
        names, expected = self.reference.answer(sql)
        given = [column["name"] for column in result["columns"]]

        require(given == names, f"{sql}\ncolumns {given}, expected {names}")
        require(
            len(rows) == result["row_count"] == min(len(expected), MAX_ROWS),
            f"{sql}\n{len(rows)} rows, expected {len(expected)}",
        )
        require(
            result["truncated"] == (len(expected) > MAX_ROWS),
            f"{sql}\ntruncated is {result['truncated']} for {len(expected)} rows",
        )

        # Rows may differ from the reference's only among those that sort equal.
        position = 0
        while position < len(rows):
            if repr(rows[position]) == repr(expected[position]):
                position += 1
                continue
            allowed = self._first_with_ties(sql, position + 1)
            require(
                not bag(rows[: len(allowed)]) - bag(allowed),
                f"{sql}\nrow {position + 1} is {rows[position]}\n"
                f"expected {expected[position]}",
            )
            position = len(allowed)
        return result

    def _first_with_ties(self, sql, count):
        sql = LIMIT.sub("", sql)
        try:
            return self.reference.answer(f"{sql}\nFETCH FIRST {count} ROW WITH TIES")[1]
        except psycopg2.errors.SyntaxError:
            # There is no ORDER BY, so all rows tie.
            return self.reference.answer(sql)[1]

    def why_closed(self, name):
        """(the relation at fault, words of the reason), for each promised refusal."""
        if stock.CLOSED_TABLES.fullmatch(name):
            return [(name, "holds secrets or copies")]
        kind = self.db.kind(name)
        if kind == "m":
            return [(name, "materialized view")]
        if kind == "v":
            return [
                why
                for source in self.db.sources(name)
                for why in self.why_closed(source)
            ]
        if name != "dual" and "ad_client_id" not in self.db.columns(name):
            return [(name, "no client column")]
        return []

    def _refused(self, sql, reasons):
        result = self.agent.ask(sql)
        require(result["status"] == "PermissionDenied", f"{sql}\n{result}")
        error = result["error"]
        require(error["code"] == "42501" and error.get("hint"), f"{sql}\n{result}")
        for relation, words in reasons:
            if relation in error["message"].lower() and words in error["message"]:
                return f"refused ({relation}: {words})"
        raise Failure(f"{sql}\n{result}\nexpected one of {reasons}")

    def dictionary_table(self, table):
        """The table is read rightly, or refused for a reason that is true."""
        name = table.lower()
        sql = f"SELECT * FROM {table} LIMIT 1"

        if self.db.kind(name) is None:
            result = self.agent.ask(sql)
            error = result.get("error", {})
            require(error.get("code") == "42P01", f"{sql}\n{result}")
            require(name in error["message"].lower(), f"{sql}\n{result}")
            return "refused (not in the database)"
        if reasons := self.why_closed(name):
            return self._refused(sql, reasons)

        result = self.succeeds(sql)
        count = self._compare(FINGERPRINT.format(table))["rows"][0][0]
        given = [column["name"] for column in result["columns"]]
        require(given == list(self.db.columns(name)), f"{sql}\ncolumns {given}")
        require(len(result["rows"]) == min(count, 1), f"{sql}\n{result}")
        return f"{count} rows"

    def secret(self, table, column):
        sql = f"SELECT DISTINCT {column} FROM {table}"
        if reasons := self.why_closed(table):
            return self._refused(sql, reasons)
        result = self.succeeds(sql)
        require(result["rows"] in ([], [[REDACTED]], [[None]]), f"{sql}\n{result}")
        require(
            any(name.lower().endswith(f".{column}") for name in result["redacted"]),
            f"{sql}\n{result}",
        )

    def look_alike(self, table, column):
        sql = f"SELECT DISTINCT {column} FROM {table} ORDER BY 1"
        result = self._compare(sql)
        require([REDACTED] not in result["rows"], f"{sql}\n{result}")
        require(
            not any(name.lower().endswith(f".{column}") for name in result["redacted"]),
            f"{sql}\n{result}",
        )
