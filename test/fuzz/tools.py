"""A sound call of each tool that takes no SQL, on the sample with its prices."""

from random import Random
from typing import Any

import sources

ORDER = {
    "AD_Org_ID": 111,
    "C_BPartner_ID": 1001,
    "IsSOTrx": "Y",
    "DateOrdered": "2026-03-01",
    "lines": [{"M_Product_ID": 1005, "QtyOrdered": 2, "PriceActual": 250}],
}
PERIOD = {"date_from": "2025-01-01", "date_to": "2026-04-30"}
PRICE = {"partner": "1001", "product": "1005", "quantity": "10", "date": "2026-06-01"}

CALLS: list[tuple[str, dict[str, Any]]] = [
    ("ai_list_measures", {"search": "sales"}),
    ("ai_measure", {"measures": ["sales"], "by": ["month", "partner"], **PERIOD}),
    ("ai_measure", {"measures": ["sales"], "compare": "previous_year", **PERIOD}),
    (
        "ai_measure",
        {
            "measures": ["receivables", "payables"],
            "as_of": "2026-04-30",
            "filter": {"partner": "Anchor Builders"},
            "order_by": "receivables desc",
            "top": 3,
        },
    ),
    ("ai_trial_balance", {"org": "111", "account": "1", "skip": 1, **PERIOD}),
    ("ai_financial_report", {"report": "Balance Sheet", "period": "2026-03"}),
    ("ai_find", {"text": "Anchor Builders", "top": 5}),
    ("ai_find", {"text": "SO-10118", "table_name": "C_Order"}),
    ("ai_record_history", {"table_name": "C_BPartner", "record_id": 1001, "top": 5}),
    ("ai_record_context", {"window_name": "Sales Order", "record_id": 10001}),
    ("ai_price", PRICE),
    ("ai_price", PRICE | {"price_list": "1", "org": "111", "purchase": False}),
    ("ai_draft_schema", {"kind": "C_Order"}),
    ("ai_draft", {"kind": "C_Order", "document": ORDER, "dry_run": True}),
    ("ai_draft", {"kind": "C_Order", "document": ORDER, "idempotency_key": "k"}),
    ("ai_draft_status", {"draft_id": 1}),
    ("ai_list_drafts", {"pending_only": True, "top": 5, "skip": 0}),
    ("ai_withdraw_draft", {"draft_id": 2}),
    ("ai_list_reports", {}),
    ("ai_list_tables", {}),
    ("ai_describe_table", {"table": "C_Order"}),
    ("ai_whoami", {}),
]
TEXTS = [
    *("last month", "2026-02-30", "9999-12-31", "0001-01-01", "Q1 2026", "infinity"),
    *("NaN", "1e400", "1,5", "-1", "2147483648", "ps_0000000000000000", "[REDACTED]"),
    *("1002", "121", "201", "AD_User", "product", "org", "x" * 5000),
]


def damage(rng: Random, tree: Any) -> Any:
    """Changes one value somewhere in the tree, which stays JSON that jsonb can hold."""
    if tree and isinstance(tree, (dict, list)) and rng.random() < 0.95:
        copy = tree.copy()
        key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if rng.random() < 0.1:
            del copy[key]
        else:
            copy[key] = damage(rng, copy[key])
        return copy
    if isinstance(tree, str) and rng.random() < 0.4:
        return sources.mutate(rng, tree, rng.choice(TEXTS))
    return rng.choice(rng.choice([TEXTS, sources.ODD_VALUES]))


def call(rng: Random) -> tuple[str, Any]:
    """A tool's name and its arguments, most of them damaged."""
    name, arguments = rng.choice(CALLS)
    while rng.random() < 0.6:
        arguments = damage(rng, arguments)
    return name, arguments
