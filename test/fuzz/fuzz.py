"""Sends generated SQL through the gateway, and judges what comes back."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psycopg2

import odata
import sources
import tools

AGENTS = ["north", "field", "accountant", "support"]
MARKER = "zqxjkv"
CORPUS_SIZE = 5000


def connect(user: str | None = None) -> psycopg2.extensions.cursor:
    connection = psycopg2.connect("", user=user)
    connection.autocommit = True
    return connection.cursor()


def erp_contents() -> str:
    command = ["pg_dump", "--data-only", "--schema=adempiere"]
    dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    # A dump's \restrict line has a random key.
    return "\n".join(line for line in dump.splitlines() if "restrict " not in line)


def fault_in(result: str, file: str) -> str | None:
    if MARKER in (result + file).lower():
        return "a hidden value"
    try:
        error = json.loads(result, parse_int=str).get("error", {})
    except ValueError:
        return "malformed JSON"
    # PostgreSQL's own interval(x, 42) gives this with no code.
    if error.get("message", "").startswith("invalid INTERVAL typmod"):
        return None
    return "an internal error" if error.get("code", "").startswith("XX") else None


def fuzz(seconds: int, seed: int) -> int:
    """Returns the number of faults."""
    rng = random.Random(seed)
    agents = [connect(name) for name in AGENTS]
    smith = sources.smith(seed)
    corpus = sources.regress_queries()
    seeds = len(corpus)
    outcomes: Counter[str] = Counter()
    faults = 0
    deadline = time.monotonic() + seconds

    while time.monotonic() < deadline:
        call, draw = "ai_secure_query", rng.random()
        if draw < 0.2:
            source, sql, params = "SQLsmith", next(smith), None
        elif draw < 0.4:
            source, call, sql = "OData", "ai_call_tool", "ai_search_records"
            params = json.dumps(odata.arguments(rng), ensure_ascii=False)
        elif draw < 0.6:
            sql, arguments = tools.call(rng)
            source, call, params = sql, "ai_call_tool", json.dumps(arguments)
            if sql == "ai_measure" and rng.random() < 0.3:
                source = call = "ai_export"
        elif draw < 0.63:
            source, call, sql = "ai_export", "ai_export", "ai_secure_query"
            params = json.dumps({"sql": sources.mutate(rng, *rng.sample(corpus, 2))})
        else:
            source, sql = "mutated", sources.mutate(rng, *rng.sample(corpus, 2))
            params = sources.parameters(rng, sql)
        cursor = rng.choice(agents)
        try:
            cursor.execute(f"SELECT {call}(%s, %s)::text", (sql, params))
        except psycopg2.Error as error:
            sys.exit(f"the call raised {error}\n{sql}\n{params}")

        result, *file = [row[0] for row in cursor]
        status = result.split('"', 4)[3]
        outcomes[f"{source}, {status}"] += 1
        if fault := fault_in(result, "".join(file)):
            faults += 1
            print(f"{fault}: {result[:500]}\n{sql}\n{params}\n", flush=True)
        elif status == "Success" and call == "ai_secure_query" and len(sql) < 1000:
            corpus.append(sql.rstrip(";\n"))
            if len(corpus) > CORPUS_SIZE:
                del corpus[rng.randrange(seeds, CORPUS_SIZE)]

    for outcome, count in sorted(outcomes.items()):
        print(f"{count:9,} {outcome}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=1800)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    subprocess.run(
        ["psql", "-Xq", "-vON_ERROR_STOP=1", "-f", Path(__file__).parent / "setup.sql"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    before = erp_contents()
    if MARKER not in before:
        sys.exit("no hidden value bears the marker")

    faults = fuzz(options.seconds, options.seed)
    if erp_contents() != before:
        sys.exit("the ERP's data has changed")
    print(f"{faults} faults in {options.seconds} s")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
