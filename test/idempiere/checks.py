"""Checks of an agent's answers.  Each raises Failure, or returns a remark."""

import re
from collections import Counter

import psycopg2.errors

import stock
from database import MAX_ROWS, quote
from reference import REDACTED
from tap import require

SEMICOLON = re.compile(r";[\s;]*(--.*)?\s*$")
LIMIT = re.compile(r"(?i)\b(LIMIT \d+|FETCH FIRST \d+ ROWS? ONLY)\s*$")

CLOCK = re.compile(r"(?:statement_timestamp|getdate|now)\(\)\S* AS (\w+)")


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
        """Words of the reason that a refusal must give; None for an open table."""
        kind = self.db.kind(name)
        if stock.CLOSED_TABLES.fullmatch(name):
            return "holds secrets or copies"
        if kind == "m":
            return "materialized view"
        if kind == "v":
            if any(map(self.why_closed, self.db.sources(name))):
                return "reads a table that is excluded or closed"
        elif name != "dual" and "ad_client_id" not in self.db.columns(name):
            return "no client column"
        return None

    def _refused(self, sql, name, status, code, reason):
        result = self.agent.ask(sql)
        error = result.get("error", {})
        require(
            result["status"] == status
            and error["code"] == code
            and name in error["message"].lower()
            and reason in error["message"],
            f"{sql}\n{result}\nexpected {status}, {code}, {reason}",
        )
        return f"refused, {reason}"

    def _clock_columns(self, view):
        """Columns that give the time of the query, and so never compare equal."""
        if self.db.kind(view) != "v":
            return set()
        found = set(CLOCK.findall(self.db.definition(view)))
        return found.union(*map(self._clock_columns, self.db.sources(view)))

    def _fingerprint(self, table):
        """A query that gives the number of rows, and a hash of all their values."""
        row = "whole_row"
        if clock := self._clock_columns(table):
            steady = [quote(c) for c in self.db.columns(table) if c not in clock]
            row = f"ROW({', '.join(steady)})"
        return f"""SELECT count(*),
                     sum(('x' || left(md5({row}::text), 15))::bit(60)::bigint)
                   FROM {table} whole_row"""

    def dictionary_table(self, table):
        """The table is read rightly, or refused for a reason that is true."""
        name = table.lower()
        sql = f"SELECT * FROM {table} LIMIT 1"

        if self.db.kind(name) is None:
            return self._refused(sql, name, "Error", "42P01", "does not exist")
        if reason := self.why_closed(name):
            return self._refused(sql, name, "PermissionDenied", "42501", reason)

        result = self.succeeds(sql)
        count = self._compare(self._fingerprint(table))["rows"][0][0]
        given = [column["name"] for column in result["columns"]]
        require(given == list(self.db.columns(name)), f"{sql}\ncolumns {given}")
        require(len(result["rows"]) == min(count, 1), f"{sql}\n{result}")
        return f"{count} rows"

    def secret(self, table, column):
        sql = f"SELECT DISTINCT {column} FROM {table}"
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
