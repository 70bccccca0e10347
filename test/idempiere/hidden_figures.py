"""A narrowed role's figures are those of a role without rules, once the rest is deleted.

This is the oracle's promise, for what the sample ERP has no tables for.  reference.py
says which rows are hidden.  Allocations stay, since all of them count.
"""

import json

import scenarios
from figure_cases import rows_of
from reference import Reference
from stock_figures import CW, FILE, HQ, MAKERS, SEED_FARM, SIX_PERCENT, Books
from tap import require
from tools import add_row

PURCHASE_ORDER = 126
SCATTERED = """C_Invoice C_InvoiceLine C_Payment C_Order C_OrderLine M_InOut M_InOutLine
    M_MatchPO M_MatchInv M_Transaction M_StorageOnHand M_StorageReservation
    Fact_Acct""".split()
DIMENSIONS = "partner", "product_category", "org"
YEAR = {"date_from": "2025-01-01", "date_to": "2025-12-31"}


def make_books(copy):
    """Adds to the demo what it lacks, and moves every third row out of sight."""
    books = Books(copy)
    for make in MAKERS:
        make(books)
    hidden_org = add_row(copy, "AD_Org", Name="Hidden")
    for table in SCATTERED:
        copy.run(
            f"""UPDATE {table} SET AD_Org_ID = {hidden_org} WHERE ctid IN (
                  SELECT ctid FROM (SELECT ctid, row_number() OVER (ORDER BY t) AS n
                                    FROM {table} t) numbered WHERE mod(n, 3) = 0)"""
        )
    for org in HQ, hidden_org:
        line = books.order(PURCHASE_ORDER, SEED_FARM, FILE, 3, 0, 5)
        copy.run(
            "UPDATE C_OrderLine SET AD_Org_ID = %s WHERE C_OrderLine_ID = %s", org, line
        )
        for is_receipt in "YN":
            payment = dict(IsReceipt=is_receipt, DocStatus="CO", C_Currency_ID=100)
            add_row(copy, "C_Payment", AD_Org_ID=org, PayAmt=org, **payment)
    # narrow_role() hides the partner with the most invoices: not the main vendor.
    for _ in range(20):
        books.put("C_Invoice", C_BPartner_ID=CW, DocStatus="DR")
    copy.run("UPDATE C_InvoiceTax SET TaxAmt = 1 WHERE TaxAmt = 0")
    copy.run("UPDATE C_InvoiceLine SET C_Tax_ID = %s", SIX_PERCENT)
    copy.run("UPDATE PA_Report SET AD_Org_ID = 0")


def calls(agent):
    """Each call's title, tool and arguments."""
    listed = agent.value("SELECT ai_list_measures()")
    for measure in listed["measures"]:
        name = measure["name"]
        split = [by for by in DIMENSIONS if by in measure["dimensions"]]
        yield name, "ai_measure", {"measures": [name]}
        yield f"{name}, split", "ai_measure", {"measures": [name], "by": split}
    for relation in listed["relations"]:
        name = relation["name"].replace("as_of", "")
        sql = f"SELECT md5(string_agg(r::text, '' ORDER BY r)) FROM {name} r"
        if name != "accounting":
            yield f"relation {name}", "ai_secure_query", {"sql": sql}
    yield "trial balance", "ai_trial_balance", YEAR
    report = {"report": "Balance Sheet Current Month", "period": "2025-12"}
    yield "balance sheet", "ai_financial_report", report


def same(narrowed, deleted, whole):
    got, expected = rows_of(narrowed), rows_of(deleted)
    require(got == expected, f"{got}\nexpected {expected}")
    require(any(got[0] if got else []), "the rules hide everything")
    require(got != rows_of(whole), f"the rules hide nothing: {got}")
    require(narrowed.get("partial"), "the answer does not say that it is partial")


def test_hidden_figures(tap, copy, _questions):
    def set_role(settings):
        role = scenarios.role_id(copy)
        copy.run(f"UPDATE AD_Role SET {settings} WHERE AD_Role_ID = %s", role)

    def answers():
        call = "SELECT ai_call_tool(%s, %s)"
        return [agent.value(call, tool, json.dumps(given)) for _, tool, given in cases]

    make_books(copy)
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    agent = copy.create_agent()
    cases = list(calls(agent))

    set_role("IsShowAcct = 'Y', IsAccessAllOrgs = 'Y'")
    whole = answers()

    set_role("IsAccessAllOrgs = 'N'")
    scenarios.narrow_role(copy, agent)
    narrowed = answers()

    reference = Reference(copy, agent)
    for table in {table for result in narrowed for table in result.get("tables", [])}:
        reference.delete_hidden(table.lower())
    scenarios.stock_role(copy)
    set_role("IsAccessAllOrgs = 'Y', IsPersonalAccess = 'Y'")
    deleted = answers()

    tap.prefix = "hidden rows: "
    for (title, _, _), *results in zip(cases, narrowed, deleted, whole):
        tap.check(title, same, *results)
