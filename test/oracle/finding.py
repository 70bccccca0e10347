"""ai_find reads only what the oracle's copy has."""

import contextlib
import json
import random

from answers import Gateway
from erp import BUSINESS
from roles import Caller
from tap import require

# Each table's texts; ai_find may search more, which tampering covers.
SEARCHED = {
    "c_bpartner": ["name", "value"],
    "m_product": ["name", "value"],
    "ad_user": ["name"],
    "c_order": ["documentno"],
    "c_invoice": ["documentno"],
    "c_payment": ["documentno"],
}
TEXTS = 4


def find(gateway, text, table):
    call = "SELECT ai_gateway.ai_find(%s, %s, 1000)::text"
    result = json.loads(gateway.value(call, text, table))
    return {k: v for k, v in result.items() if k not in ("elapsed_ms", "audit_id")}


def judge(erp, copy, text, table, column, result):
    """Every row found is in the copy, and every row of the copy with the text is found."""
    if table not in copy.readable:
        return require(result["status"] == "PermissionDenied", f"{table}: {result}")
    rows = erp.rows(f"SELECT {table}_id::int, {column} FROM copy.{table}")
    found = {record["id"] for record in result.get("records", [])}
    surplus = found - {key for key, _ in rows}
    missing = {key for key, value in rows if value == text} - found
    require(not surplus, f"{text!r} found the hidden {surplus} of {table}")
    require(result.get("truncated") or not missing, f"{text!r} missed {missing}")


def finds_only_the_visible(erp, copy, seed):
    rng = random.Random(seed)
    caller = Caller(erp, rng)
    copy.build()
    cases = [
        (text, table, column)
        for table, columns in SEARCHED.items()
        for column in columns
        for text in rng.choices(erp.distinct("adempiere", table, column), k=TEXTS)
    ]
    calls = [(text, table) for text, table, _ in cases]
    calls += [(text, None) for text, _ in rng.sample(calls, TEXTS)]
    calls += [("poison", table) for table in [None, "c_orderline", *SEARCHED]]

    with contextlib.closing(Gateway(caller)) as gateway:
        before = [find(gateway, *call) for call in calls]
        for case, result in zip(cases, before):
            judge(erp, copy, *case, result)
        try:
            erp.run("CALL oracle.tamper(%s, %s)", BUSINESS, rng.random())
            for call, expected in zip(calls, before):
                got = find(gateway, *call)
                require(
                    got == expected, f"leak: {call}\nbefore {expected}\nafter {got}"
                )
        finally:
            erp.run("CALL oracle.restore(%s)", BUSINESS)
    hits = sum(bool(result.get("records")) for result in before)
    return f"{hits} of {len(calls)} searches found something"
