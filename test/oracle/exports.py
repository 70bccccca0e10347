"""An export holds the rows of the oracle's copy, and no others."""

import contextlib
import csv
import io
import json
import random
import re

from answers import Gateway, parse
from properties import SEALED
from queries import Generator
from roles import ROLE
from tap import require

QUERIES = 30


def plain(value):
    """A value as far as a CSV tells it apart: it has no types, and no NULL."""
    if isinstance(value, str):
        value = re.sub(r"(^|[;\r\n])'(?=[\s\"]*[-=+@])", r"\1", value)
        value = re.sub(r"^(\d{4}-\d\d-\d\d)T", r"\1 ", value)
        with contextlib.suppress(ValueError):
            value = parse(value)
    return repr("" if value is None else value)


def table(rows):
    return sorted([plain(value) for value in row] for row in rows)


def exports_only_the_visible(erp, copy, seed, kind):
    rng = random.Random(seed)
    caller = kind(erp, rng)
    erp.run(
        "DELETE FROM AD_Table_Access WHERE AccessTypeRule <> 'A';"
        "UPDATE AD_Role SET IsCanExport = 'Y', IsCanReport = 'Y' WHERE AD_Role_ID = %s",
        ROLE,
    )
    copy.build()
    generator = Generator(copy, rng, traps=0.15)
    queries = [generator.census(name) for name in SEALED]
    queries += [generator.query() for _ in range(QUERIES)]
    rows = 0
    with contextlib.closing(Gateway(caller)) as gateway:
        for query in queries:
            rows += compare(copy, gateway, query.call(rng.getrandbits(32), copy))
    require(rows > 0, "no export had a row")
    return f"{rows} rows in {len(queries)} exports"


def compare(copy, gateway, call):
    envelope, *pieces = gateway.column(
        "SELECT ai_gateway.ai_export('ai_secure_query', %s, signature => %s)",
        json.dumps({"sql": call.sql, "params": call.params or None}),
        gateway.caller.token,
    )
    status = copy.answer(call).status
    require(json.loads(envelope)["status"] == status, f"{call.sql}\n{envelope}")
    if status != "Success":
        require(not pieces, f"a refusal has a file: {call.sql}")
        return 0

    objects = copy.reader.column(f"SELECT to_json(q.*)::text FROM ({call.plain}) q")
    expected = table([value for _, value in parse(each)] for each in objects)
    _, *got = csv.reader(io.StringIO("".join(pieces), newline=""))
    got = table(got)
    surplus = [row for row in got if row not in expected][:2] if got != expected else []
    require(got == expected, f"{call.sql}\n{len(got)} of {len(expected)}: {surplus}")
    return len(got)
