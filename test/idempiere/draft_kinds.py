"""What each kind of draft stages, refuses and tells, on GardenWorld."""

import contextlib
import datetime
from decimal import Decimal

import psycopg2
from tap import require

TABLE = {"M_Product_ID": 134, "QtyOrdered": 2}
UNLISTED = {"M_Product_ID": 50002, "QtyOrdered": 1}
SALE = {"AD_Org_ID": 11, "C_BPartner_ID": 117, "IsSOTrx": "Y", "lines": [TABLE]}
RECEIPT = {"AD_Org_ID": 11, "C_BPartner_ID": 117, "IsReceipt": "Y", "PayAmt": 10}
PARTNER = {"Value": "Kinds", "Name": "Kinds Ltd"}
BASE = {"C_Order": SALE, "C_Invoice": SALE, "C_Payment": RECEIPT, "C_BPartner": PARTNER}

# An edit is a table, which of its rows, and new values.
CUSTOMER = "C_BPartner", "C_BPartner_ID = 117"
LOCATION = "C_BPartner_Location", "C_BPartner_Location_ID = 112"
PATIO_SET = {"M_Product_ID": 145, "QtyOrdered": 1}
AS_KIT = "M_Product", "M_Product_ID = 145", {"IsStocked": "N"}
HELD_BACK = "M_Product", "M_Product_ID = 134", {"IsExcludeAutoDelivery": "Y"}
BY_HAND = "C_AcctSchema", "true", {"AutoPeriodControl": "N"}


def periods(base_type, status):
    return "C_PeriodControl", f"DocBaseType = '{base_type}'", {"PeriodStatus": status}


def lines(*given):
    return {"lines": [TABLE, *given]}


@contextlib.contextmanager
def edited(db, edits):
    undo = []
    try:
        for table, where, values in edits:
            for column, value in values.items():
                by_value = f"""SELECT {column}, array_agg({table}_ID) FROM {table}
                               WHERE {where} GROUP BY 1"""
                update = f"UPDATE {table} SET {column} = %s WHERE "
                by_id = f"{update}{table}_ID = ANY (%s)"
                undo += [(by_id, *row) for row in db.rows(by_value)]
                db.run(update + where, value)
        yield
    finally:
        for statement in reversed(undo):
            db.run(*statement)


# The kind, what differs from its plain document, the edits, and the one fault: its line, field and some of its words.
# fmt: off
REFUSED = [
    ("C_Order", lines({**TABLE, "PriceActual": 53.99}), [], (2, "PriceActual", "limit of 54")),
    ("C_Invoice", lines({**TABLE, "PriceActual": 0.01}), [], (2, "PriceActual", "limit of 54")),
    ("C_Order", lines({**UNLISTED, "PriceActual": 5}), [], (2, "M_Product_ID", "no price")),
    ("C_Invoice", lines(UNLISTED), [], (2, "PriceActual", "has none")),
    ("C_Order", lines({**TABLE, "QtyOrdered": 0.4}), [], (2, "QtyOrdered", "round")),
    ("C_Order", lines({"C_Charge_ID": 100, "QtyOrdered": 1.5, "PriceActual": 5}), [], (2, "QtyOrdered", "round")),
    ("C_Order", {"M_Warehouse_ID": 50000}, [], (None, "M_Warehouse_ID", "transit")),
    ("C_Order", {"M_Warehouse_ID": 104}, [("M_Warehouse", "M_Warehouse_ID = 104", {"AD_Org_ID": 0})],
     (None, "M_Warehouse_ID", "validation rule")),
    ("C_Order", {"SalesRep_ID": 104}, [], (None, "SalesRep_ID", "validation rule")),
    ("C_Invoice", {"SalesRep_ID": 104}, [], (None, "SalesRep_ID", "validation rule")),
    ("C_Order", {"C_PaymentTerm_ID": 105}, [("C_PaymentTerm", "C_PaymentTerm_ID = 105", {"PaymentTermUsage": "P"})],
     (None, "C_PaymentTerm_ID", "validation rule")),
    ("C_Order", {}, [(*LOCATION, {"IsBillTo": "N"})], (None, "BillTo_ID", "missing")),
    ("C_Invoice", {}, [(*LOCATION, {"IsActive": "N"})], (None, "C_BPartner_Location_ID", "missing")),
    ("C_Order", {"DateOrdered": "2099-01-01"}, [], (None, "DateAcct", "period")),
    ("C_Invoice", {}, [BY_HAND, periods("API", "O"), periods("ARI", "C")], (None, "DateAcct", "period")),
    ("C_Payment", {}, [BY_HAND, periods("ARR", "C")], (None, "DateTrx", "period")),
    ("C_Order", {}, [(*CUSTOMER, {"SOCreditStatus": "H"})], (None, "C_BPartner_ID", "credit hold")),
    ("C_Order", {}, [(*CUSTOMER, {"SO_CreditLimit": 304.21})], (None, "C_BPartner_ID", "credit limit")),
    ("C_Invoice", {}, [(*CUSTOMER, {"SOCreditStatus": "S"})], (None, "C_BPartner_ID", "credit stop")),
    ("C_Payment", {"IsReceipt": "N"}, [(*CUSTOMER, {"SOCreditStatus": "H"})], (None, "C_BPartner_ID", "credit")),
    ("C_Order", {}, [("M_Product", "M_Product_ID = 134", {"M_AttributeSet_ID": 101}),
                     ("M_AttributeSet", "M_AttributeSet_ID = 101", {"MandatoryType": "Y"})],
     (1, "M_Product_ID", "serial number")),
    ("C_Order", lines(PATIO_SET), [AS_KIT], (2, "M_Product_ID", "kit")),
    ("C_Invoice", lines(PATIO_SET), [AS_KIT], (2, "M_Product_ID", "kit")),
    ("C_Order", {"DeliveryRule": "O"}, [HELD_BACK], (1, "M_Product_ID", "Complete Order")),
    ("C_Payment", {"PayAmt": 1.005}, [], (None, "PayAmt", "2 decimals")),
    ("C_Payment", {"C_Invoice_ID": 109}, [], (None, "C_Invoice_ID", "does not fit")),
    ("C_Payment", {"C_Invoice_ID": 103}, [("C_Invoice", "C_Invoice_ID = 103", {"C_DocType_ID": 118})],
     (None, "C_Invoice_ID", "credit memo")),
    ("C_BPartner", {"EMail": "a b@example.com"}, [], (None, "EMail", "one address")),
    ("C_BPartner", {"IsCustomer": "N"}, [], (None, "IsCustomer", "no vendor")),
]

# Their nearest neighbours, which the ERP takes.
TAKEN = [
    ("C_Order", lines({**TABLE, "PriceActual": 54}), []),
    ("C_Invoice", lines({**UNLISTED, "PriceActual": 5}), []),
    ("C_Order", lines({**UNLISTED, "PriceActual": 5}),
     [("C_DocType", "C_DocType_ID = 132", {"IsNoPriceListCheck": "Y"})]),
    ("C_Invoice", {}, [BY_HAND, periods("ARI", "O")]),
    ("C_Order", {}, [(*CUSTOMER, {"SO_CreditLimit": 304.22})]),
    ("C_Invoice", {}, [(*CUSTOMER, {"SOCreditStatus": "H"})]),
    ("C_Payment", {}, [(*CUSTOMER, {"SOCreditStatus": "S"})]),
    ("C_Order", lines({**TABLE, "C_Tax_ID": 108}), []),
    ("C_Order", lines(PATIO_SET), [HELD_BACK]),
    ("C_BPartner", {"EMail": "o'neil+shop@mail.example.com"}, []),
]

# What changes between the draft and its approval, and what the approver is told.
OVERTAKEN = [
    ([(*CUSTOMER, {"SOCreditStatus": "S"})], "credit stop"),
    ([BY_HAND, periods("SOO", "C")], "period"),
    ([("C_Tax", "C_Tax_ID = 105", {"Rate": 7})], "amounts"),
    ([(*CUSTOMER, {"SalesRep_ID": 102})], "default"),
]
# fmt: on


def refused(drafts, kind, changes, edits, expected):
    with edited(drafts.db, edits):
        result = drafts.draft(kind, {**BASE[kind], **changes})
    faults = result.get("error", {}).get("faults", [])
    found = [(f.get("line"), f["field"], expected[2] in f["message"]) for f in faults]
    require(found == [(*expected[:2], True)], result)


def taken(drafts, kind, changes, edits):
    with edited(drafts.db, edits):
        drafts.stored(kind, {**BASE[kind], **changes})


def unapproved(drafts, draft, cause):
    try:
        require(not drafts.approve(draft), "approved")
    except psycopg2.errors.ObjectNotInPrerequisiteState as error:
        require(cause in str(error), error)


def overtaken(drafts, edits, cause):
    draft = drafts.stored("C_Order", SALE)
    with edited(drafts.db, edits):
        unapproved(drafts, draft, cause)


@contextlib.contextmanager
def closed(drafts, table):
    close = "SELECT ai_gateway.alter_agent(%s, remove_tables => %s)"
    drafts.db.run(close, drafts.name, [table])
    try:
        yield
    finally:
        drafts.db.run(close.replace("remove_", "add_"), drafts.name, [table])


def staged(drafts, kind, changes, **expected):
    draft = drafts.stored(kind, {**BASE[kind], **changes})
    approval = drafts.approve(draft)
    table = approval["import_table"]
    sql = f"SELECT {', '.join(expected)} FROM {table} WHERE {table}_ID = %s"
    row = dict(zip(expected, drafts.db.rows(sql, approval["import_ids"][0])[0]))
    require(row == expected, row)
    return draft


def order_is_whole(drafts):
    """Two tables at 67.50, and 6% of tax within Connecticut."""
    today = drafts.db.value("SELECT current_date::timestamp")
    draft = staged(
        drafts,
        "C_Order",
        {},
        C_BPartner_Location_ID=112,
        BillTo_ID=112,
        M_Warehouse_ID=103,
        SalesRep_ID=101,
        DateOrdered=today,
        DateAcct=today,
        DeliveryRule="A",
        PriceActual=Decimal("67.5"),
        C_Tax_ID=105,
    )
    amounts = [str(draft[name]) for name in ("currency", "net", "tax", "total")]
    require([a.rstrip("0") for a in amounts] == ["USD", "135.", "8.1", "143.1"], draft)
    require("unusual" not in draft, draft)
    require("Pickup" in str(draft["not_carried"]), draft)


def export_is_not_local(drafts):
    """The import would go by the warehouse, which is in Connecticut."""
    with edited(drafts.db, [(*LOCATION, {"C_Location_ID": 123})]):
        staged(drafts, "C_Order", {}, C_Tax_ID=104)


def accounting_date_follows(drafts):
    day = datetime.datetime(2026, 3, 4)
    staged(drafts, "C_Invoice", {"DateInvoiced": "2026-03-04"}, DateAcct=day)


def payment_is_whole(drafts):
    changes = {"C_BPartner_ID": 118, "C_Invoice_ID": 109}
    expected = {"C_DocType_ID": 119, "C_BankAccount_ID": 100, "C_Currency_ID": 102}
    draft = staged(drafts, "C_Payment", changes, TenderType="K", **expected)
    require((draft["total"], draft["currency"]) == (10, "EUR"), draft)
    require("228.85 EUR" in str(draft["unusual"]), draft)


def partner_is_whole(drafts):
    """The role may not write in org 0."""
    staged(drafts, "C_BPartner", {"Value": "Whole"}, AD_Org_ID=11, C_BP_Group_ID=103)


def chosen_date_stays(drafts):
    """A draft of yesterday is approved with yesterday's date."""
    draft = drafts.stored("C_Payment", RECEIPT)
    default = (
        "UPDATE ai_gateway.draft_field SET default_sql = %s WHERE name = 'DateTrx'"
    )
    drafts.db.run(default, ["current_date + 1"])
    try:
        require(drafts.approve(draft)["state"] == "approved", "it is not approved")
    finally:
        drafts.db.run(default, ["current_date"])


def unchecked_is_told(drafts):
    """A hidden row decides nothing, and the approver learns that it was not looked at."""
    with closed(drafts, "C_PeriodControl"):
        with edited(drafts.db, [BY_HAND, periods("SOO", "C")]):
            draft = drafts.stored("C_Order", SALE)
    require("Not checked: the period" in str(draft.get("unusual")), draft)
    shown = "SELECT value FROM ai_gateway.show_draft(%s)"
    shown = str(drafts.db.column(shown, draft["draft_id"]))
    require("Not checked: the period" in shown and "143.10 USD" in shown, shown)


def hidden_prices_stop_an_approval(drafts):
    """What the agent could not check must not leave half a document."""
    cheap = {**TABLE, "PriceActual": 53.99}
    with closed(drafts, "M_ProductPrice"):
        for kind, line, cause in (
            ("C_Order", cheap, "line 2, PriceActual"),
            ("C_Invoice", cheap, "line 2, PriceActual"),
            ("C_Order", {**UNLISTED, "PriceActual": 5}, "line 2, M_Product_ID"),
            ("C_Invoice", UNLISTED, "line 2, M_Product_ID"),
        ):
            draft = drafts.stored(kind, {**SALE, **lines(line)})
            require("Not checked: the price limit" in str(draft["unusual"]), draft)
            unapproved(drafts, draft, cause)
        for kind, changes, edits in TAKEN[:3]:
            with edited(drafts.db, edits):
                staged(drafts, kind, changes, C_BPartner_ID=117)


def line_needs_a_tax(drafts):
    no_tax = "C_Tax", "true", {"IsActive": "N"}
    refused(drafts, "C_Order", {}, [no_tax], (1, "C_Tax_ID", "no tax fits"))


def amount_is_converted(drafts):
    """A limit is held against the amount in the accounting currency."""
    amount = "SELECT ai_gateway_internal.draft_amount(d, 'USD') FROM ai_gateway.draft d WHERE draft_id = %s"
    euros = {**RECEIPT, "C_Currency_ID": 102, "PayAmt": 100}
    rates = "C_Conversion_Rate", "C_Currency_ID = 102 AND C_Currency_ID_To = 100"
    for values, expected in (
        ({"MultiplyRate": Decimal("1.23456"), "ValidTo": "2099-01-01"}, "123.46"),
        ({"IsActive": "N"}, "None"),
    ):
        with edited(drafts.db, [(*rates, values)]):
            draft = drafts.stored("C_Payment", euros)
        found = drafts.db.value(amount, draft["draft_id"])
        require(str(found) == expected, found)
    require("no exchange rate" in str(draft["unusual"]), draft)


def old_invoice_address_stays(drafts):
    """Release 1.0 stored a BillTo_ID without a location, and the import would replace it."""
    draft = drafts.stored("C_Order", {**SALE, "BillTo_ID": 112})
    as_it_was = """
        UPDATE ai_gateway.draft SET appraisal = NULL, reading = jsonb_path_query_array(reading,
            '$[*] ? (!exists(@.is_chosen) || @.field like_regex "DocType|PriceList|PaymentTerm")')
         WHERE draft_id = %(draft_id)s;
        SET search_path = ai_gateway_internal;
        UPDATE ai_gateway.draft d SET digest = draft_digest(d) WHERE draft_id = %(draft_id)s RETURNING digest"""
    draft["digest"] = drafts.db.value(as_it_was % draft)
    drafts.db.run(f"SET search_path = {drafts.db.erp}")
    with edited(drafts.db, [(*LOCATION, {"IsShipTo": "N"})]):
        unapproved(drafts, draft, "C_BPartner_Location_ID: it is missing")
    row = "SELECT BillTo_ID, C_BPartner_Location_ID, M_Warehouse_ID FROM I_Order WHERE I_Order_ID = %s"
    row = drafts.db.rows(row, drafts.approve(draft)["import_ids"][0])
    require(row == [(112, 112, None)], row)


def list_has_its_rule(drafts):
    """Rule 200012 of the dictionary allows neither A nor F."""
    rule = "AD_Column", "ColumnName = 'DeliveryRule'", {"AD_Val_Rule_ID": 200012}
    fault = None, "DeliveryRule", "validation rule"
    refused(drafts, "C_Order", {"DeliveryRule": "F"}, [rule], fault)
    taken(drafts, "C_Order", {"DeliveryRule": "O"}, [rule])


def check_kinds(tap, drafts):
    drafts.db.run(
        "SELECT ai_gateway.alter_agent(%s, drafts_per_hour => 500)", drafts.name
    )
    # HQ and its warehouse move to Connecticut, where a sale is taxed.
    drafts.db.run("UPDATE C_Location SET C_Region_ID = 102 WHERE C_Location_ID = 114")
    for check in (
        order_is_whole,
        export_is_not_local,
        accounting_date_follows,
        payment_is_whole,
        partner_is_whole,
        chosen_date_stays,
        list_has_its_rule,
        unchecked_is_told,
        hidden_prices_stop_an_approval,
        line_needs_a_tax,
        amount_is_converted,
        old_invoice_address_stays,
    ):
        tap.check(check.__name__.replace("_", " "), check, drafts)
    for case in REFUSED:
        tap.check(f"{case[0]}.{case[3][1]}: {case[3][2]}", refused, drafts, *case)
    for number, case in enumerate(TAKEN, 1):
        tap.check(f"{case[0]}: near miss {number}", taken, drafts, *case)
    for edits, cause in OVERTAKEN:
        tap.check(f"at approval: {cause}", overtaken, drafts, edits, cause)
