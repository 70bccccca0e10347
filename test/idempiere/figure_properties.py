"""ai_measure on random books, against the figures that books.py works out.

$BOOKS_SEED chooses other books.
"""

import os
from datetime import date, timedelta
from decimal import Decimal

import books_tables
import scenarios
from books import FIRST_DAY, JPY, ORGS, USD, Books
from figure_cases import call, rows_of
from tap import require

INVOICES = 200
CENT = Decimal("0.01")

# What books.py calls each measure, and whether it is on the customers' side.
MEASURES = {
    "sales": ("net", True),
    "sales_tax": ("tax", True),
    "sales_quantity": ("quantity", True),
    "purchases": ("net", False),
    "purchase_tax": ("tax", False),
    "purchase_quantity": ("quantity", False),
    "receivables": ("open", True),
    "payables": ("open", False),
    "receipts": ("paid", True),
    "payments": ("paid", False),
    "unallocated_receipts": ("unallocated", True),
    "unallocated_payments": ("unallocated", False),
}
BALANCES = ("open", "unallocated")
BY_LINE = ("product", "product_category")

# The splits that are compared group by group.
SPLITS = {
    "net": [["month", "org"], ["day"], ["partner", "product"], ["product_category"]],
    "tax": [["month", "partner"]],
    "quantity": [["month", "product"]],
    "open": [["aging"], ["partner", "org", "aging"]],
    "paid": [["month", "partner"]],
    "unallocated": [["partner", "org"]],
}

# The dimensions whose groups must add up to the total.
EVERYWHERE = "partner partner_group org document".split()
IN_TIME = "day week month quarter year fiscal_period".split()
OF_INVOICES = [*EVERYWHERE, "sales_rep", "project"]
DIMENSIONS = {
    "net": [*OF_INVOICES, *IN_TIME, *BY_LINE],
    "tax": [*OF_INVOICES, "month"],
    "quantity": [*EVERYWHERE, "month", *BY_LINE],
    "open": [*OF_INVOICES, "aging"],
    "paid": [*EVERYWHERE, "month"],
    "unallocated": EVERYWHERE,
}

PERIODS = [(date(2025, 11, 12), date(2026, 2, 28)), (FIRST_DAY, date(2026, 6, 30))]


class Reader:
    """An agent, and the orgs that its role sees."""

    def __init__(self, copy, books, role, orgs):
        self.agent = copy.create_agent(role, tables=None)
        self.books, self.orgs = books, orgs
        self.names = {
            dimension: dict(copy.rows(f"SELECT {key}::int, {name} FROM {tables}"))
            for dimension, key, name, tables in (
                ("org", "AD_Org_ID", "Name", "AD_Org"),
                ("partner", "C_BPartner_ID", "Name", "C_BPartner"),
                ("product", "M_Product_ID", "Name", "M_Product"),
                (
                    "product_category",
                    "M_Product_ID",
                    "c.Name",
                    "M_Product JOIN M_Product_Category c USING (M_Product_Category_ID)",
                ),
            )
        }

    def label(self, dimension, keys):
        if dimension in ("day", "month"):
            return keys["day"].isoformat()[: 7 if dimension == "month" else 10]
        if dimension == "aging":
            return keys["aging"]
        key = keys["product" if dimension in BY_LINE else dimension]
        return self.names[dimension].get(key)

    def ask(self, measure, by, first, last):
        if MEASURES[measure][0] in BALANCES:
            dates = {"as_of": str(last)}
        else:
            dates = {"date_from": str(first), "date_to": str(last)}
        return call(
            self.agent, "ai_measure", measures=[measure], by=by, top=1000, **dates
        )

    def total(self, measure, by, first, last):
        return sum(row[-1] for row in rows_of(self.ask(measure, by, first, last)))

    def expected(self, measure, by, first, last):
        what, sale = MEASURES[measure]
        return self.books.figure(
            what,
            sale,
            date.min if what in BALANCES else first,
            last,
            self.orgs,
            lambda keys: tuple(self.label(dimension, keys) for dimension in by),
            by_line=bool(set(by) & set(BY_LINE)),
        )


def same_rows(reader, measure, by, periods=PERIODS):
    for first, last in periods:
        expected = reader.expected(measure, by, first, last)
        require(expected, "the books have nothing to compare")
        rows = rows_of(reader.ask(measure, by, first, last))
        got = {tuple(row[:-1]): row[-1] for row in rows}
        require(len(got) == len(rows), "a group is repeated")
        wrong = [
            f"{key}: {got.get(key)}, expected {expected.get(key)}"
            for key in got.keys() | expected.keys()
            if got.get(key) != expected.get(key)
        ]
        require(not wrong, "\n".join([f"{first} to {last}", *sorted(wrong)[:8]]))


def adds_up(reader, measure):
    """Only a dimension that divides documents may be off: by a cent for each line or
    instalment that is converted or has its tax worked out."""
    what, sale = MEASURES[measure]
    invoices = [invoice for invoice in reader.books.invoices if invoice.sale == sale]
    inexact = [i for i in invoices if i.currency != USD or i.tax_included]
    slack = {"aging": CENT * sum(len(invoice.schedule) for invoice in inexact)}
    if what in ("net", "tax"):
        lines = sum(len(i.lines) for i in (invoices if what == "tax" else inexact))
        slack |= dict.fromkeys([*BY_LINE, "project"], CENT * lines)
    total = reader.total(measure, [], *PERIODS[1])
    for dimension in DIMENSIONS[what]:
        parts = reader.total(measure, [dimension], *PERIODS[1])
        require(
            abs(parts - total) <= slack.get(dimension, 0),
            f"{parts} by {dimension}, but {total} in all",
        )


def ties_to_ledger(reader):
    """Sales tie exactly.  Each converted posting of a receivable is rounded."""
    first, last = date(2026, 1, 1), date(2026, 4, 30)
    result = call(
        reader.agent, "ai_trial_balance", date_from=str(first), date_to=str(last)
    )
    closing = {row[0]: row[-1] for row in rows_of(result)}
    sales = reader.total("sales", [], first, last)
    require(sales == -closing["41000"], f"sales {sales}, ledger {closing['41000']}")

    made = [a.invoice for a in reader.books.allocations_until(last) if a.invoice]
    slack = CENT * sum(invoice.sale and invoice.currency != USD for invoice in made)
    owed = reader.total("receivables", [], first, last)
    require(
        abs(owed - closing["12110"]) <= slack,
        f"receivables {owed}, ledger {closing['12110']}",
    )


def hidden_allocations_count(reader):
    hidden = [
        a
        for a in reader.books.allocations_until(PERIODS[1][1])
        if a.invoice and a.invoice.org in reader.orgs and a.org not in reader.orgs
    ]
    require(hidden, "the books have no such allocation")
    for measure in "receivables", "payables":
        same_rows(reader, measure, ["partner", "aging"])


def missing_rate(copy, reader):
    """One invoice's currency loses its rates; only figures that count it may fail."""
    day = PERIODS[0][1] - timedelta(10)
    invoices = [i for i in reader.books.invoices if i.sale and i.currency == JPY]
    invoice = next(i for i in invoices if i.status == "CO" and not i.own_rate)
    move = """UPDATE C_Invoice SET DateAcct = %s, DocStatus = %s,
                     C_Currency_ID = (SELECT C_Currency_ID FROM C_Currency
                                      WHERE ISO_Code = 'CHF')
              WHERE C_Invoice_ID = %s"""
    copy.run("DELETE FROM C_AllocationLine WHERE C_Invoice_ID = %s", invoice.id)
    copy.run(move, day, invoice.status, invoice.id)
    for measure, by in ("sales", []), ("sales", ["product"]), ("receivables", []):
        result = reader.ask(measure, by, *PERIODS[0])
        message = result.get("error", {}).get("message", "")
        require("CHF" in message and str(day) in message, f"{measure}: {result}")

    invoice.status = "DR"
    for measure, by in ("sales", []), ("sales", ["product"]), ("receivables", []):
        same_rows(reader, measure, by, [(FIRST_DAY, day - timedelta(1))])
    same_rows(reader, "purchases", [])
    copy.run(move, day, invoice.status, invoice.id)
    for measure in "sales", "receivables":
        same_rows(reader, measure, [])


def test_properties(tap, copy, _questions):
    seed = int(os.environ.get("BOOKS_SEED", 1))
    tap.prefix = f"books {seed}: "
    books = Books(seed, INVOICES)
    books_tables.store(copy, books)
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    admin = Reader(copy, books, "GardenWorld Admin", ORGS)
    user = Reader(copy, books, "GardenWorld User", (11, 50000))

    for measure, (what, _) in MEASURES.items():
        for by in [], *SPLITS[what]:
            name = f"{measure} by {', '.join(by) or 'nothing'}"
            tap.check(name, same_rows, admin, measure, by)
        tap.check(f"{measure} adds up", adds_up, admin, measure)
        tap.check(f"{measure} of some orgs", same_rows, user, measure, [], PERIODS[1:])
    tap.check("sales and receivables tie to the ledger", ties_to_ledger, admin)
    tap.check("an allocation in a hidden org counts", hidden_allocations_count, user)
    tap.check("a missing rate is an error", missing_rate, copy, admin)
