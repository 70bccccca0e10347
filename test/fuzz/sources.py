"""Endless sources of SQL text and parameters."""

import json
import random
import re
import subprocess
from pathlib import Path
from typing import Iterator

REGRESS = Path(__file__).parents[2] / "sql"
TOKEN = re.compile(r"'(?:[^']|'')*'|\w+|::|\s+|.", re.DOTALL)

# Most of SQLsmith's queries have one of these, or a TABLESAMPLE, and get nowhere.
REFUSED_TYPE = re.compile(r"as (any\w+|polygon|path|pg_lsn|[xtoc]id\w*|_?aclitem)\)")

ODD_TOKENS = r"""' " $$ $a$ E' U&' \ /* */ -- ; ( ) [ ] , . .* * ? ?? $0 $1 $2 $99999999999
    ``` ```sql :: ::text ::numeric ::int[] ::jsonb ::c_order NULL 0 -1 1e999 2147483648
    é 😀 ONLY LATERAL DISTINCT RECURSIVE MATERIALIZED ROW ARRAY NOT OVER() ALL ANY
    FULL NATURAL USING ROLLUP COLLATE VARIADIC => DEFAULT""".split()
ODD_VALUES = [None, True, 0, -1, 1001, 10**30, 0.5, "", "%", "\\", "'", "é", [], {}]


def smith(seed: int) -> Iterator[str]:
    command = ["sqlsmith", "--dry-run", "--exclude-catalog", f"--seed={seed}"]
    with subprocess.Popen(
        [*command, "--target=user=smith"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        lines: list[str] = []
        for line in process.stdout:
            lines.append(line)
            if line.endswith(";\n"):
                sql, lines = "".join(lines), []
                if not REFUSED_TYPE.search(sql):
                    yield re.sub(r"tablesample \w+ \([\d.]+\)", "", sql)
    raise SystemExit("SQLsmith stopped")


def regress_queries() -> list[str]:
    """The SQL that the regression tests send through the gateway."""
    call = re.compile(
        r"\b(?:q\(|ask\('\w+', *)(?:\$\$(.*?)\$\$|'((?:[^']|'')*)')", re.S
    )
    return [
        dollar or quoted.replace("''", "'")
        for file in sorted(REGRESS.glob("*.sql"))
        for dollar, quoted in call.findall(file.read_text())
    ]


def mutate(rng: random.Random, sql: str, other: str) -> str:
    tokens, donors = TOKEN.findall(sql) or [""], TOKEN.findall(other) or [""]
    at = rng.randrange(len(tokens))
    end = at + rng.choice([1, 1, 1, 2, 5, 20])
    start = rng.randrange(len(donors))

    match rng.randrange(9):
        case 0:
            del tokens[at:end]
        case 1:
            tokens[at:end] *= rng.choice([2, 3, 50, 3000])
        case 2:
            tokens[at:at] = [rng.choice(ODD_TOKENS)]
        case 3:
            tokens[at:end] = donors[start : start + end - at]
        case 4:
            tokens = [
                rng.choice(["?", "$1", token]) if token[0] in "'0123456789" else token
                for token in tokens
                if token
            ]
        case 5:
            words = [token for token in donors if "_" in token] or ["c_order"]
            tokens = [
                rng.choice(words) if "_" in token and rng.random() < 0.3 else token
                for token in tokens
            ]
        case 6:
            return f"SELECT * FROM ({sql}) a FULL JOIN ({other}) b ON a::text = b::text"
        case 7:
            return f"WITH t AS ({sql}) SELECT t, ARRAY(SELECT u::text FROM ({other}) u) FROM t"
        case 8:
            return f"SELECT a::text::int FROM ({sql}) a WHERE EXISTS ({other})"
    return "".join(tokens)


def parameters(rng: random.Random, sql: str) -> str | None:
    count = sql.count("?") or int("$1" in sql)
    if rng.random() < 0.05:
        count = rng.randrange(4)
    values = [*ODD_VALUES, rng.sample(ODD_VALUES, 2)]
    return json.dumps(rng.choices(values, k=count)) if count else None
