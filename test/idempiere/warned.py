#!/usr/bin/python3
"""How often wrong SQL draws its warning, and right SQL draws any.

A case is a line of JSON with "sql", "warning" (a code, or null for right SQL) and
perhaps "params".  Run by itself, this prints the misses and the rates:

    test/idempiere/warned.py DBNAME CASES.jsonl
"""

import argparse
import collections
import json

import scenarios
from database import copy_of
from tap import require


def read_cases(file):
    return [json.loads(line) for line in file or [] if line.strip()]


def create_agent(copy):
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    copy.run("UPDATE AD_Role SET IsShowAcct = 'Y'")
    return copy.create_agent()


def codes_of(result):
    return {warning["code"] for warning in result.get("warnings", [])}


def exactly(agent, case):
    result = agent.ask(case["sql"], case.get("params"))
    require(result["status"] == "Success", str(result.get("error")))
    require(codes_of(result) == {case["warning"]} - {None}, str(result.get("warnings")))


def test_warnings(tap, copy, cases):
    tap.prefix = "warnings: "
    if not cases:
        tap.skip("cases", "no file of cases was given")
        return
    agent = create_agent(copy)
    for case in cases:
        tap.check(" ".join(case["sql"].split())[:80], exactly, agent, case)


def measure(agent, cases):
    """Counts (cases, warned at all, warned with the expected code) by label."""
    counts = collections.defaultdict(collections.Counter)
    for case in cases:
        expected = case.get("warning")
        result = agent.ask(case["sql"], case.get("params"))
        codes = codes_of(result)
        sql = " ".join(case["sql"].split())
        if result["status"] != "Success":
            counts["failed"]["cases"] += 1
            print(f"failed: {result['error']['message']}: {sql}")
            continue
        for label in (expected, "wrong") if expected else ("right",):
            counts[label].update(
                cases=1, warned=bool(codes), as_labelled=expected in codes
            )
        if (expected not in codes) if expected else codes:
            print(f"expected {expected}, got {sorted(codes)}: {sql}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbname")
    parser.add_argument("cases", type=argparse.FileType(encoding="utf-8"))
    arguments = parser.parse_args()
    with copy_of(arguments.dbname) as copy:
        counts = measure(create_agent(copy), read_cases(arguments.cases))

    print(f"\n{'':16} cases  warned  with that code")
    for label, count in sorted(counts.items()):
        print(
            f"{label:16} {count['cases']:5} {count['warned']:4}"
            f" {count['warned'] / count['cases']:4.0%} {count['as_labelled']:4}"
        )


if __name__ == "__main__":
    main()
