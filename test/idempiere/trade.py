"""Sales, open items and payments on documents that each try one rule.

The documents are copies of the demo's with some columns changed, dated in 2031.
The right values were worked out by hand.
"""

import itertools
import json
from decimal import Decimal

import scenarios
from figure_cases import call, rows_of
from tap import require

USD, EUR, DEM, JPY = 100, 102, 9000001, 113
INVOICE, CREDIT_MEMO, VENDOR_INVOICE = 116, 118, 123
DAY, LATER = "2031-01-10", "2031-06-30"


class Books:
    def __init__(self, copy):
        self.copy = copy
        self.ids = itertools.count(9000001)

    def add(self, table, **columns):
        """Copies a row of the table, with a new key and these columns."""
        key = next(self.ids)
        row = {f"{table}_ID": key, f"{table}_UU": None, "AD_Client_ID": 11}
        row |= {"AD_Org_ID": 11, "IsActive": "Y", "DocumentNo": key, "Name": key}
        row = {name.lower(): value for name, value in (row | columns).items()}
        self.copy.run(
            f"""INSERT INTO {table} SELECT r.*
                FROM (SELECT t FROM {table} t ORDER BY t LIMIT 1) model,
                     jsonb_populate_record(model.t, %s) r""",
            json.dumps(row),
        )
        return key

    def document(self, table, day, **columns):
        usual = {"DocStatus": "CO", "C_Currency_ID": USD, "C_ConversionType_ID": None}
        usual |= {"DateAcct": day, "DateInvoiced": day, "DateTrx": day}
        return self.add(table, **(usual | columns))

    def invoice(self, total, day=DAY, schedule=(), **columns):
        usual = {"C_DocType_ID": INVOICE, "IsSOTrx": "Y", "C_PaymentTerm_ID": 105}
        usual |= {"GrandTotal": total, "IsPayScheduleValid": "Y" if schedule else "N"}
        key = self.document("C_Invoice", day, **(usual | columns))
        for due, amount in schedule:
            self.add(
                "C_InvoicePaySchedule",
                C_Invoice_ID=key,
                DueDate=due,
                DueAmt=amount,
                IsValid="Y",
            )
        return key

    def payment(self, amount, day=DAY, **columns):
        usual = {"PayAmt": amount, "IsReceipt": "Y", "C_Charge_ID": None}
        return self.document("C_Payment", day, **(usual | columns))

    def allocate(self, amount, invoice=None, payment=None, day=DAY, **header):
        self.add(
            "C_AllocationLine",
            C_AllocationHdr_ID=self.document("C_AllocationHdr", day, **header),
            AD_Org_ID=header.get("AD_Org_ID", 11),
            C_Invoice_ID=invoice,
            C_Payment_ID=payment,
            Amount=amount,
            DiscountAmt=0,
            WriteOffAmt=0,
        )

    def expect(self, columns, relation, document, *expected):
        sql = f"SELECT {columns} FROM {relation} WHERE document_id = {document}"
        rows = rows_of(self.agent.ask(sql + " ORDER BY 1"))
        found = [
            " ".join(
                f"{round(Decimal(v), 2).normalize():f}" if not isinstance(v, str) else v
                for v in row
            )
            for row in rows
        ]
        require(found == list(expected), f"{sql}\n{found}\nexpected {expected}")

    def expect_open(self, invoice, *expected, day=LATER):
        self.expect("due_date, open_amount", f"open_items('{day}')", invoice, *expected)


def currencies(books):
    def net(expected, **columns):
        books.expect("net", "sales_invoices", books.invoice(100, **columns), expected)

    net("125", C_Currency_ID=EUR, day="2031-01-31 18:00")
    net("150", C_Currency_ID=EUR, IsOverrideCurrencyRate="Y", CurrencyRate=1.5)
    net("100", IsOverrideCurrencyRate="Y", CurrencyRate=1.5)
    net("62.5", C_Currency_ID=DEM)


def missing_rate(books):
    def sales(day):
        return call(
            books.agent, "ai_measure", measures=["sales"], date_from=day, date_to=day
        )

    books.invoice(5, "2033-01-01", C_Currency_ID=JPY)
    books.invoice(5, "2033-01-02", C_Currency_ID=JPY, DocStatus="DR")
    books.invoice(7, "2033-01-02")
    require("JPY" in str(sales("2033-01-01").get("error")), "no error names JPY")
    require(rows_of(sales("2033-01-02")) == [[7]], "an uncounted invoice got in")


def summary_tax(books):
    parent = books.add("C_Tax", AD_Org_ID=0, IsSummary="Y", Rate=0)
    children = {
        books.add("C_Tax", AD_Org_ID=0, Parent_Tax_ID=parent, Rate=rate): rate * 3
        for rate in (5, 7)
    }
    for included, amounts in ("N", (100, 200)), ("Y", (112, 224)):
        key = books.invoice(336, IsTaxIncluded=included)
        for tax, amount in children.items():
            row = {"C_Tax_ID": tax, "TaxBaseAmt": 300, "TaxAmt": amount}
            books.add("C_InvoiceTax", C_Invoice_ID=key, **row)
        for product, amount in zip((123, None), amounts):
            row = {"C_Tax_ID": parent, "M_Product_ID": product, "LineNetAmt": amount}
            books.add("C_InvoiceLine", C_Invoice_ID=key, **row)
        books.expect("net, tax", "sales_invoices", key, "300 36")
        books.expect("net, tax", "sales_lines", key, "100 12", "200 24")


def schedules(books):
    schedule = [("2031-03-01", 70), ("2031-02-01", 30)]
    key = books.invoice(100, schedule=schedule)
    books.allocate(40, key, day="2031-02-01 15:00")
    books.allocate(90, key, day="2031-04-01")
    books.expect_open(key, "2031-02-01 30", "2031-03-01 70", day="2031-01-31")
    books.expect_open(key, "2031-03-01 60", day="2031-02-01")
    books.expect_open(key)

    key = books.invoice(100, schedule=schedule, C_DocType_ID=CREDIT_MEMO)
    books.allocate(-10, key)
    books.expect_open(key, "2031-02-01 -20", "2031-03-01 -70")


def allocations(books):
    key = books.invoice(100)
    books.allocate(40, key, C_Currency_ID=EUR)
    books.allocate(7, key, IsActive="N")
    books.allocate(80, key, AD_Org_ID=12)  # which the role cannot see
    books.expect_open(key, f"{DAY} -30")

    key = books.invoice(100, C_DocType_ID=VENDOR_INVOICE, IsSOTrx="N")
    books.allocate(-60, key)
    books.expect_open(key, f"{DAY} 40")


def hidden_rates(books):
    """An allocation converts at its own org's rate, and only it may use that rate."""
    rate = {"C_Currency_ID": JPY, "C_Currency_ID_To": USD, "C_ConversionType_ID": 114}
    rate |= {"ValidFrom": "2031-05-01", "ValidTo": "2031-05-31"}
    books.add("C_Conversion_Rate", AD_Org_ID=12, MultiplyRate=2, **rate)
    books.add("C_Conversion_Rate", AD_Client_ID=0, AD_Org_ID=0, MultiplyRate=3, **rate)
    books.add("C_Conversion_Rate", AD_Client_ID=99, AD_Org_ID=0, MultiplyRate=5, **rate)
    for org, left in (12, "80"), (11, "70"):
        key, payment = books.invoice(100), books.payment(100)
        books.allocate(10, key, payment, "2031-05-05", C_Currency_ID=JPY, AD_Org_ID=org)
        books.expect_open(key, f"{DAY} {left}")
        books.expect("open_amount", f"open_payments('{LATER}')", payment, left)
    require("rows" not in books.agent.ask("SELECT * FROM every_rate"), "it was named")


def partial(books):
    """A setup table is listed only if it has a rule of its own, or is read itself."""

    def expect(sql, *tables):
        found = books.agent.ask(sql + " LIMIT 0").get("partial", [])
        require(sorted(found) == sorted(tables), f"{sql}: {found}")

    sales = "SELECT net FROM sales_invoices"
    expect(sales, "C_Invoice", "C_InvoiceTax")
    expect(f"{sales}, C_DocType", "C_Invoice", "C_InvoiceTax", "C_DocType")
    rule = {"AD_Role_ID": scenarios.role_id(books.copy), "Record_ID": CREDIT_MEMO}
    rule |= {"IsExclude": "Y", "IsReadOnly": "N", "IsDependentEntities": "N"}
    scenarios.add_rule(books.copy, "AD_Record_Access", "C_DocType", **rule)
    expect(sales, "C_Invoice", "C_InvoiceTax", "C_DocType")
    scenarios.stock_role(books.copy)


def fixed_due_days(books):
    fixed = {"IsDueFixed": "Y", "FixMonthOffset": 1, "FixMonthCutoff": 20}
    term = books.add("C_PaymentTerm", AD_Org_ID=0, FixMonthDay=31, **fixed)
    for day, due in ("2031-01-21", "2031-02-28"), ("2031-01-22", "2031-03-31"):
        books.expect_open(books.invoice(1, day, C_PaymentTerm_ID=term), f"{due} 1")


def payments(books):
    def left(key, *expected, day=LATER):
        books.expect("open_amount", f"open_payments('{day}')", key, *expected)

    key = books.payment(100, IsReceipt="N")
    books.allocate(-60, payment=key, day="2031-02-01")
    left(key, "100", day=DAY)
    left(key, "40")
    left(books.payment(100, C_Charge_ID=100))
    own_rate = {"IsOverrideCurrencyRate": "Y", "ConvertedAmt": 133}
    left(books.payment(100, C_Currency_ID=EUR, **own_rate), "133")

    reversal = books.payment(-100, "2031-02-01", DocStatus="RE")
    key = books.payment(100, DocStatus="RE", Reversal_ID=reversal)
    left(key, "100", day=DAY)
    left(key)


def test_trade(tap, copy, _):
    tap.prefix = "trade: "
    books = Books(copy)
    member = {"IsEMUMember": "Y", "EMUEntryDate": "1999-01-01", "EMURate": 2}
    books.add("C_Currency", AD_Org_ID=0, ISO_Code="XDM", IsEuro="N", **member)
    books.add(
        "C_Conversion_Rate",
        C_Currency_ID=EUR,
        C_Currency_ID_To=USD,
        C_ConversionType_ID=114,
        ValidFrom="2031-01-01",
        ValidTo="2031-01-31",
        MultiplyRate=1.25,
    )
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    books.agent = copy.create_agent(tables=None)

    for check in (
        currencies,
        summary_tax,
        schedules,
        allocations,
        hidden_rates,
        partial,
        fixed_due_days,
        payments,
        missing_rate,
    ):
        tap.check(check.__name__.replace("_", " "), check, books)
