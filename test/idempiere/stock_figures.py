"""The measures of orders, matching, stock and margin, on documents made for them.

Each expected figure was worked out by hand; the sum stands beside it.  The agents have
the tables that create_agent gives their roles by default.
"""

from decimal import Decimal

from tap import require

HQ, STORE = 11, 12
WAREHOUSE = {HQ: 103, STORE: 104}
LOCATOR = {HQ: 101, STORE: 102}
QUARANTINE = 3000000
USD, EUR = 100, 102
BOOKS, EURO_BOOKS = 101, 200000
JOE, CW, SEED_FARM = 118, 117, 120
NO_TAX, SIX_PERCENT, GST_AND_PST = 104, 105, 108
STANDARD, FREIGHT, AVERAGE, LABOR = 100, 101, 103, 105
COGS, STOCK_ACCOUNT = 430, 742
PRODUCTS = "Awl Bolt Clamp Drill Edger File".split()
AWL, BOLT, CLAMP, DRILL, EDGER, FILE = range(3000001, 3000007)

EMPTIED = """C_Order C_OrderLine C_Invoice C_InvoiceLine C_InvoiceTax M_InOut
    M_InOutLine M_MatchPO M_MatchInv M_StorageOnHand M_StorageReservation M_Transaction
    M_Cost Fact_Acct C_Conversion_Rate""".split()

# For a mandatory column that no figure reads, by its type.
FILLERS = {"numeric": 0, "timestamp without time zone": "2025-01-01"}


class Books:
    """Writes rows into the copy, given only the columns that matter."""

    def __init__(self, copy):
        self.copy = copy
        self.last_id = 3100000

    def put(self, table, **given):
        """Returns the id, which is also the document's number."""
        self.last_id += 1
        mandatory = self.copy.rows(
            """SELECT attname, format_type(atttypid, NULL) FROM pg_attribute
               WHERE attrelid = %s::regclass AND attnum > 0
                 AND attnotnull AND NOT atthasdef""",
            table,
        )
        row = {name: FILLERS.get(kind, "N") for name, kind in mandatory}
        for name in {f"{table.lower()}_id", "documentno"} & set(row):
            row[name] = self.last_id
        row.update(ad_client_id=11, ad_org_id=HQ)
        row.update({name.lower(): value for name, value in given.items()})
        self.copy.run(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES %s", tuple(row.values())
        )
        return self.last_id

    def order(self, doc_type, partner, product, ordered, delivered, price, **header):
        """An order of one line, whose id is returned."""
        header = {
            "AD_Org_ID": HQ,
            "DocStatus": "CO",
            "C_Currency_ID": USD,
            "DateAcct": "2025-03-10",
            "IsTaxIncluded": "N",
            **header,
        }
        order = self.put(
            "C_Order",
            C_DocType_ID=doc_type,
            IsSOTrx="N" if doc_type == 126 else "Y",
            C_BPartner_ID=partner,
            **header,
        )
        return self.put(
            "C_OrderLine",
            AD_Org_ID=header["AD_Org_ID"],
            C_Order_ID=order,
            M_Warehouse_ID=WAREHOUSE[header["AD_Org_ID"]],
            M_Product_ID=product,
            C_Tax_ID=SIX_PERCENT,
            QtyOrdered=ordered,
            QtyDelivered=delivered,
            PriceActual=price,
        )

    def match(self, line, quantity, receipt=None, invoice=None):
        self.put(
            "M_MatchPO",
            C_OrderLine_ID=line,
            Qty=quantity,
            M_InOutLine_ID=receipt,
            C_InvoiceLine_ID=invoice,
        )

    def receipt(self, product, quantity, matched, status="CO", movement="V+"):
        receipt = self.put(
            "M_InOut", IsSOTrx="N", MovementType=movement, DocStatus=status
        )
        line = self.put(
            "M_InOutLine",
            M_InOut_ID=receipt,
            M_Product_ID=product,
            MovementQty=quantity,
        )
        for part in matched:
            self.put("M_MatchInv", M_InOutLine_ID=line, Qty=part)

    def stock(self, product, movements, org=HQ, locator=None, lot=0):
        """Movements by day, and the quantity that they leave."""
        place = {
            "AD_Org_ID": org,
            "M_Locator_ID": locator or LOCATOR[org],
            "M_Product_ID": product,
            "M_AttributeSetInstance_ID": lot,
        }
        for day, quantity in movements.items():
            self.put("M_Transaction", MovementDate=day, MovementQty=quantity, **place)
        self.put("M_StorageOnHand", QtyOnHand=sum(movements.values()), **place)

    def cost(self, product, element, price, org=0, lot=0, schema=BOOKS, kind=100):
        self.put(
            "M_Cost",
            AD_Org_ID=org,
            M_Product_ID=product,
            C_AcctSchema_ID=schema,
            M_CostType_ID=kind,
            M_CostElement_ID=element,
            M_AttributeSetInstance_ID=lot,
            CurrentCostPrice=price,
        )

    def invoice(self, day, partner, product, net, doc_type=116):
        invoice = self.put(
            "C_Invoice",
            IsSOTrx="Y",
            DocStatus="CO",
            C_DocType_ID=doc_type,
            DateAcct=day,
            C_BPartner_ID=partner,
            C_Currency_ID=USD,
            TotalLines=net,
            GrandTotal=net,
        )
        self.put(
            "C_InvoiceLine",
            C_Invoice_ID=invoice,
            M_Product_ID=product,
            C_Tax_ID=NO_TAX,
            QtyInvoiced=1,
            PriceActual=net,
            LineNetAmt=net,
        )

    def shipment(self, day, partner, product, cost, sales="Y", table=319, posting="A"):
        """Posted in both schemas.  A negative cost changes the sides."""
        shipment = self.put(
            "M_InOut", IsSOTrx=sales, C_BPartner_ID=partner, M_Warehouse_ID=103
        )
        for schema in BOOKS, EURO_BOOKS:
            for account, amount in (COGS, cost), (STOCK_ACCOUNT, -cost):
                self.put(
                    "Fact_Acct",
                    C_AcctSchema_ID=schema,
                    Account_ID=account,
                    DateAcct=day,
                    AD_Table_ID=table,
                    Record_ID=shipment,
                    PostingType=posting,
                    M_Product_ID=product,
                    AmtAcctDr=max(amount, 0),
                    AmtAcctCr=max(-amount, 0),
                )


def make_products(books):
    """The schema costs by average for the tenant.  Each product has its own category."""
    overrides = {BOLT: ("S", None), CLAMP: (None, "O"), DRILL: (None, "B")}
    for product, name in enumerate(PRODUCTS, AWL):
        category = books.put("M_Product_Category", AD_Org_ID=0, Value=name, Name=name)
        books.put(
            "M_Product",
            AD_Org_ID=0,
            M_Product_ID=product,
            Value=name,
            Name=name,
            C_UOM_ID=100,
            M_Product_Category_ID=category,
        )
        for schema, (method, level) in (
            (BOOKS, overrides.get(product, (None, None))),
            (EURO_BOOKS, ("F", "B")),
        ):
            books.put(
                "M_Product_Category_Acct",
                AD_Org_ID=0,
                M_Product_Category_ID=category,
                C_AcctSchema_ID=schema,
                CostingMethod=method,
                CostingLevel=level,
            )


def make_orders(books):
    books.put(
        "C_Conversion_Rate",
        AD_Org_ID=0,
        C_Currency_ID=EUR,
        C_Currency_ID_To=USD,
        C_ConversionType_ID=114,
        ValidFrom="2025-03-01",
        ValidTo="2025-03-31",
        MultiplyRate="1.25",
    )
    no_rate = {"C_Currency_ID": EUR, "DateAcct": "2025-07-01"}

    books.order(132, JOE, AWL, 10, 4, 7)
    books.order(132, JOE, BOLT, 3, 1, 53, IsTaxIncluded="Y")
    # A summary of 7 and 7.5 percent.
    line = books.order(132, JOE, DRILL, 2, 0, "114.5", IsTaxIncluded="Y")
    books.copy.run(
        "UPDATE C_OrderLine SET C_Tax_ID = %s WHERE C_OrderLine_ID = %s",
        GST_AND_PST,
        line,
    )
    books.order(132, JOE, AWL, -1, 0, 5)
    books.order(132, CW, AWL, 2, 0, 10, C_Currency_ID=EUR)
    books.order(132, CW, CLAMP, 1, 0, 9, AD_Org_ID=STORE)
    # None of these is open, so the rate that they lack is not missed.
    books.order(132, CW, AWL, 5, 8, 1000, **no_rate)
    for status in "DR", "IP", "CL", "VO":
        books.order(132, CW, AWL, 5, 0, 1000, DocStatus=status, **no_rate)
    for quotation_proposal_or_return in 128, 129, 131:
        books.order(quotation_proposal_or_return, CW, AWL, 5, 0, 1000, **no_rate)

    # Two receipts; the invoice of one is matched in a row of its own.
    line = books.order(126, SEED_FARM, AWL, 20, 12, 3)
    books.match(line, 5, receipt=1)
    books.match(line, 5, invoice=1)
    books.match(line, 7, receipt=2)
    # A closed order whose invoice was reversed, and whose receipt was matched anew.
    line = books.order(
        126, SEED_FARM, BOLT, 4, 4, 10, DocStatus="CL", C_Currency_ID=EUR
    )
    books.match(line, 4, receipt=3, invoice=2)
    books.match(line, -4, receipt=3, invoice=2)
    books.match(line, 4, receipt=3)
    # A receipt that was reversed.
    line = books.order(126, SEED_FARM, CLAMP, 6, 0, 2)
    books.match(line, 6, receipt=4)
    books.match(line, -6, receipt=4)
    # An invoice that came before the goods.
    books.match(books.order(126, SEED_FARM, AWL, 2, 0, 50), 2, invoice=3)

    books.receipt(AWL, 12, matched=[2, 3])
    books.receipt(BOLT, 4, matched=[4, -4])
    books.receipt(CLAMP, 6, matched=[], status="RE")
    books.receipt(CLAMP, 6, matched=[], status="DR")
    books.receipt(CLAMP, 6, matched=[], movement="V-")
    books.receipt(DRILL, 1, matched=[1])
    books.receipt(FILE, 9, matched=[])


def make_stock(books):
    closed = books.put("M_LocatorType", AD_Org_ID=0, IsAvailableForReservation="N")
    books.put(
        "M_Locator",
        M_Locator_ID=QUARANTINE,
        M_Warehouse_ID=WAREHOUSE[HQ],
        M_LocatorType_ID=closed,
    )
    books.stock(AWL, {"2025-01-10": 100, "2025-01-31 18:30": -30, "2025-02-01": -20})
    books.stock(AWL, {"2025-02-05": 5}, locator=QUARANTINE)
    books.stock(BOLT, {"2025-01-10": 8})
    books.stock(CLAMP, {"2025-01-10": 2})
    books.stock(CLAMP, {"2025-01-10": 3}, org=STORE)
    books.stock(DRILL, {"2025-01-10": 1}, lot=1)
    books.stock(DRILL, {"2025-01-10": 2}, lot=2)
    books.stock(DRILL, {"2025-01-10": 4, "2025-02-10": -4}, lot=3)
    books.stock(EDGER, {"2025-01-10": 7})
    books.stock(FILE, {"2025-01-10": -2})
    # The ERP may delete a row of storage that has come to nothing.
    books.copy.run("DELETE FROM M_StorageOnHand WHERE QtyOnHand = 0")
    for product, sales, quantity in (AWL, "Y", 6), (AWL, "N", 10), (BOLT, "Y", 11):
        books.put(
            "M_StorageReservation",
            M_Warehouse_ID=WAREHOUSE[HQ],
            M_Product_ID=product,
            IsSOTrx=sales,
            Qty=quantity,
        )

    books.cost(AWL, AVERAGE, "2.5")
    books.cost(BOLT, STANDARD, 4)
    books.cost(CLAMP, AVERAGE, 10, org=HQ)
    books.cost(CLAMP, AVERAGE, 20, org=STORE)
    for lot in 1, 2, 3:
        books.cost(DRILL, AVERAGE, 100 * lot, lot=lot)
    books.cost(EDGER, AVERAGE, 0)
    # Costs that do not apply.
    books.cost(AWL, STANDARD, 999)
    books.cost(AWL, FREIGHT, 999)
    books.cost(AWL, AVERAGE, 999, org=HQ)
    books.cost(AWL, AVERAGE, 999, schema=EURO_BOOKS)
    books.cost(AWL, AVERAGE, 999, kind=999)
    books.cost(BOLT, AVERAGE, 999)
    books.cost(BOLT, LABOR, 999)
    books.cost(CLAMP, AVERAGE, 999)
    books.cost(DRILL, AVERAGE, 999)


def make_sales(books):
    books.invoice("2025-01-20", JOE, AWL, 200)
    books.shipment("2025-01-20", JOE, AWL, 75)
    # Shipped in January and invoiced in February.
    books.shipment("2025-01-31 18:30", CW, BOLT, 40)
    books.invoice("2025-02-03", CW, BOLT, 90)
    # A return with its credit memo.
    books.shipment("2025-02-10", JOE, AWL, -15)
    books.invoice("2025-02-10", JOE, AWL, 40, doc_type=118)
    # Reversed in the next month.
    books.shipment("2025-01-25", CW, CLAMP, 10)
    books.shipment("2025-02-02", CW, CLAMP, -10)
    # A service received, another table's document of the same id, and a commitment.
    books.shipment("2025-01-20", SEED_FARM, AWL, 999, sales="N")
    books.shipment("2025-01-20", JOE, AWL, 999, table=321)
    books.shipment("2025-01-20", JOE, AWL, 999, posting="E")


JANUARY = {"date_from": "2025-01-01", "date_to": "2025-01-31"}
FEBRUARY = {"date_from": "2025-02-01", "date_to": "2025-02-28"}
BOTH_MONTHS = {"date_from": "2025-01-01", "date_to": "2025-02-28"}
END_OF_JANUARY = {"as_of": "2025-01-31"}

# The measure, its dates, and its figures by product.  GardenWorld User has no access to
# the store, which has three clamps and an order for one.
OPEN_SALES = {"Awl": 6 * 7 - 5 + 2 * 10 * 1.25, "Bolt": 106 - 6, "Drill": 229 - 29}
ON_HAND = {"Awl": 55, "Bolt": 8, "Clamp": 2, "Drill": 3, "Edger": 7, "File": -2}
ON_HAND_THEN = {**ON_HAND, "Awl": 70, "Drill": 7}
AVAILABLE = {**ON_HAND, "Awl": 50 - 6, "Bolt": 8 - 11}
VALUE = {"Awl": 55 * 2.5, "Bolt": 8 * 4, "Clamp": 2 * 10 + 3 * 20, "Drill": 100 + 400}
BOTH_ROLES = [
    ("open_purchase_orders", {}, {"Awl": 8 * 3 + 2 * 50, "Clamp": 6 * 2}),
    ("received_not_invoiced", {}, {"Awl": 7 * 3, "Bolt": 4 * 10 * 1.25}),
    ("stock_on_hand", {"as_of": "2025-01-09"}, {}),
]
USER = [
    ("open_sales_orders", {}, OPEN_SALES),
    ("stock_on_hand", {}, ON_HAND),
    ("stock_on_hand", END_OF_JANUARY, ON_HAND_THEN),
    ("stock_available", {}, AVAILABLE),
]
ADMIN = [
    ("open_sales_orders", {}, {**OPEN_SALES, "Clamp": 9}),
    ("stock_on_hand", {}, {**ON_HAND, "Clamp": 5}),
    ("stock_on_hand", END_OF_JANUARY, {**ON_HAND_THEN, "Clamp": 5}),
    ("stock_available", {}, {**AVAILABLE, "Clamp": 5}),
    ("stock_value", {}, VALUE),
    ("stock_value", END_OF_JANUARY, {**VALUE, "Awl": 70 * 2.5, "Drill": 500 + 1200}),
    ("stock_without_cost", {}, {"Edger": 7, "File": -2}),
    ("cost_of_sales", JANUARY, {"Awl": 75, "Bolt": 40, "Clamp": 10}),
    ("cost_of_sales", FEBRUARY, {"Awl": -15, "Clamp": -10}),
    ("margin", JANUARY, {"Awl": 200 - 75, "Bolt": -40, "Clamp": -10}),
    ("margin", FEBRUARY, {"Awl": -40 + 15, "Bolt": 90, "Clamp": 10}),
    ("margin", BOTH_MONTHS, {"Awl": 100, "Bolt": 50}),
]


def measure(agent, name, by=(), dates=None):
    named = "".join(f", {argument} => %s" for argument in dates or {})
    return agent.value(
        f"SELECT ai_measure(%s, %s::text[]{named})",
        [name],
        list(by),
        *(dates or {}).values(),
    )


def rows_of(answer):
    require("rows" in answer, f"the answer is {answer}")
    return answer["rows"]


def right_figures(agent, name, dates, expected):
    """By product; and every other split comes to the same total."""
    rows = rows_of(measure(agent, name, ["product"], dates))
    found = {row[0]: Decimal(row[-1]) for row in rows}
    require(found == expected, f"{found}, expected {expected}")

    splits = [[], ["org"], ["product_category"]]
    if name != "margin":
        splits.append(["warehouse"])
    if not name.startswith("stock"):
        splits += [["partner"], ["document"], ["project"]]
    for by in splits:
        rows = rows_of(measure(agent, name, by, dates))
        total = sum(Decimal(row[-1] or 0) for row in rows)
        require(total == sum(expected.values()), f"by {by}: {rows}")


def refused(agent, name, dates, *words):
    """The answer has no figure, and says one of the words."""
    answer = measure(agent, name, dates=dates)
    said = str(answer.get("error")).lower()
    require(
        "rows" not in answer and any(word.lower() in said for word in words),
        f"the answer is {answer}",
    )


def uninvoiced_receipts(agent):
    rows = rows_of(
        agent.ask(
            "SELECT M_Product_ID, quantity FROM uninvoiced_receipt_lines ORDER BY 1"
        )
    )
    require(rows == [[AWL, 12 - 5], [BOLT, 4], [FILE, 9]], f"the rows are {rows}")


MAKERS = make_products, make_orders, make_stock, make_sales


def test_stock_figures(tap, copy, _questions):
    copy.run("CREATE EXTENSION ai_gateway")
    for table in EMPTIED:
        copy.run(f"DELETE FROM {table}")
    books = Books(copy)
    for make in MAKERS:
        make(books)
    admin = copy.create_agent("GardenWorld Admin", tables=None)
    user = copy.create_agent("GardenWorld User", tables=None)

    for role, agent, cases in ("Admin", admin, ADMIN), ("User", user, USER):
        tap.prefix = f"stock figures, {role}: "
        for name, dates, expected in BOTH_ROLES + cases:
            title = " ".join([name, *dates.values()])
            tap.check(title, right_figures, agent, name, dates, expected)
        tap.check("receipts without an invoice", uninvoiced_receipts, agent)

    tap.prefix = "stock figures, refused: "
    for name in "cost_of_sales", "margin":
        tap.check(name, refused, user, name, JANUARY, "Fact_Acct")
    costs = "M_Cost", "M_Product_Category_Acct"
    tap.check("stock_value", refused, user, "stock_value", {}, *costs)
    books.order(132, CW, AWL, 1, 0, 1, C_Currency_ID=EUR, DateAcct="2025-07-01")
    tap.check("no rate", refused, admin, "open_sales_orders", {}, "2025-07-01")

    # The bolts' category overrides the method, and this role cannot see that it does.
    tap.prefix = "stock figures, hidden settings: "
    copy.run(
        "UPDATE M_Product_Category_Acct SET AD_Org_ID = 999 WHERE CostingMethod = 'S'"
    )
    expected = {"Bolt": 8, "Edger": 7, "File": -2}
    tap.check("no cost", right_figures, admin, "stock_without_cost", {}, expected)
