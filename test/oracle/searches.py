"""Generates OData searches whose filter follows a reference, each with its join."""

import json
import random

from queries import Call

# A table, its reference, the table that this leads to, and a text column there.
PATHS = [
    ("c_order", "c_bpartner_id", "c_bpartner", "name"),
    ("c_invoice", "c_order_id", "c_order", "documentno"),
    ("c_orderline", "m_product_id", "m_product", "value"),
    ("c_invoice", "salesrep_id", "ad_user", "email"),
]

# A filter, and what it means for a row that is visible or is not referred to.
TESTS = [
    ("{0} eq {1}", "{0} = {1}"),
    ("{0} ne {1}", "{0} IS DISTINCT FROM {1}"),
    ("{0} eq null", "{0} IS NULL"),
    ("not ({0} eq {1})", "{0} IS DISTINCT FROM {1}"),
    ("not contains({0},{1})", "(strpos({0}, {1}) > 0) IS NOT TRUE"),
]


class Search:
    """Stands where a Query does.  Its value may be a hidden one."""

    def __init__(self, rng: random.Random) -> None:
        self.path = rng.choice(PATHS)
        self.test = rng.choice(TESTS)

    def call(self, seed, copy) -> Call:
        table, reference, target, name = self.path
        value = random.Random(seed).choice(copy.erp.find(target, name).values)
        text = "'%s'" % value.replace("'", "''")
        arguments = {"table_name": table, "columns": "id", "top": 10000, "count": True}
        plain = f"SELECT t.{table}_id FROM {table} t"

        # A path to a table that may not be read is an error; sql/odata.sql has that.
        if target in copy.readable:
            arguments["filter"] = self.test[0].format(f"{reference}/{name}", text)
            plain += f""" LEFT JOIN {target} p ON p.{target}_id = t.{reference}
                WHERE (t.{reference} IS NULL OR p.{target}_id IS NOT NULL)
                  AND {self.test[1].format(f"p.{name}", text)}"""
        return Call(json.dumps(arguments), None, plain, {table}, "ai_search_records")
