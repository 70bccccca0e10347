"""Figures whose right values were worked out by hand.

A case is a line of JSON with "question", "role", "tool", "arguments" and the right
"rows".  The documents are in the file beside it whose name ends in .sql instead.
"""

import pathlib
import subprocess

import scenarios
from database import parse_json
from tap import require


def call(agent, tool, **arguments):
    named = ", ".join(f"{name} => %s" for name in arguments)
    return agent.value(f"SELECT {tool}({named})", *arguments.values())


def rows_of(result):
    require(result["status"] == "Success", str(result.get("error")))
    require(not result.get("truncated"), "the result was cut short")
    return result["rows"]


def exactly(agent, case):
    rows = rows_of(call(agent, case["tool"], **case["arguments"]))
    if case["tool"] == "ai_trial_balance":
        # A case gives some of the accounts, without their names.
        accounts = {row[0] for row in case["rows"]}
        rows = [[row[0], *row[2:]] for row in rows if row[0] in accounts]
    require(sorted(rows) == sorted(case["rows"]), f"{rows}\nexpected {case['rows']}")


def test_cases(tap, copy, path):
    tap.prefix = "figures: "
    if not path:
        tap.skip("cases", "no file of cases was given")
        return
    documents = pathlib.Path(path).with_suffix(".sql")
    subprocess.run(
        ["psql", "-Xq", "-vON_ERROR_STOP=1", "-d", copy.name, "-f", documents],
        check=True,
    )
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")

    with open(path, encoding="utf-8") as file:
        cases = [parse_json(line) for line in file if line.strip()]
    roles = sorted({case["role"] for case in cases})
    agents = {role: copy.create_agent(role, tables=None) for role in roles}
    for case in cases:
        tap.check(case["question"], exactly, agents[case["role"]], case)
