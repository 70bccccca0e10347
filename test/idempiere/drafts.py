"""Checks of drafts against iDempiere's own import tables, and GardenWorld's rows."""

import itertools
import json

import draft_kinds
import psycopg2
import scenarios
from tap import require

ORDER = {
    "AD_Org_ID": 11,
    "C_BPartner_ID": 117,
    "IsSOTrx": "Y",
    "lines": [{"M_Product_ID": 134, "QtyOrdered": 2, "PriceActual": 60}],
}

# With every field of each kind.
HEADER = {
    "AD_Org_ID": 11,
    "IsSOTrx": "Y",
    "C_BPartner_ID": 117,
    "C_BPartner_Location_ID": 112,
    "AD_User_ID": 104,
    "SalesRep_ID": 101,
    "M_PriceList_ID": 101,
    "C_PaymentTerm_ID": 105,
    "C_Project_ID": 101,
    "Description": "It's all here",
    "lines": [
        {"M_Product_ID": 134, "QtyOrdered": 2, "PriceActual": 60, "C_Tax_ID": 104},
        {"C_Charge_ID": 100, "QtyOrdered": 1, "PriceActual": 5, "LineDescription": "A"},
    ],
}
FULL = {
    "C_Order": {
        **HEADER,
        "BillTo_ID": 112,
        "C_DocType_ID": 132,
        "DateOrdered": "2026-03-04",
        "DateAcct": "2026-03-05",
        "M_Warehouse_ID": 103,
        "DeliveryRule": "O",
    },
    "C_Invoice": {
        **HEADER,
        "C_DocType_ID": 116,
        "DateInvoiced": "2026-03-04",
        "DateAcct": "2026-03-05",
    },
    "C_BPartner": {
        "AD_Org_ID": 11,
        "Value": "Drafted",
        "Name": "Drafted Ltd",
        "Name2": "Trading as D",
        "Description": "New",
        "C_BP_Group_ID": 103,
        "IsCustomer": "Y",
        "IsVendor": "N",
        "TaxID": "12",
        "Address1": "1 Pier",
        "Address2": "Rear",
        "Postal": "06488",
        "City": "Southbury",
        "C_Region_ID": 102,
        "C_Country_ID": 100,
        "Phone": "555",
        "ContactName": "Dee",
        "EMail": "dee@drafted.example",
    },
    "C_Payment": {
        "AD_Org_ID": 11,
        "IsReceipt": "Y",
        "C_BPartner_ID": 117,
        "PayAmt": 161.12,
        "C_DocType_ID": 119,
        "C_BankAccount_ID": 100,
        "C_Invoice_ID": 103,
        "C_Currency_ID": 100,
        "DateTrx": "2026-03-04",
        "TenderType": "K",
        "CheckNo": "77",
        "Description": "In full",
    },
}


class Drafts:
    def __init__(self, copy, agent):
        self.db = copy
        self.agent = agent
        self.name = agent.value("SELECT session_user")

    def grant(self, kind):
        return self.db.value("SELECT ai_gateway.grant_draft(%s, %s)", self.name, kind)

    def draft(self, kind, document):
        return self.agent.value("SELECT ai_draft(%s, %s)", kind, json.dumps(document))

    def stored(self, kind, document):
        result = self.draft(kind, document)
        require(result["status"] == "Success", result)
        return result

    def approve(self, draft):
        """With the ERP's foreign keys in force."""
        self.db.run("SET session_replication_role = origin")
        try:
            return self.db.value(
                "SELECT ai_gateway.approve_draft(%(draft_id)s, %(digest)r)" % draft
            )
        finally:
            self.db.run("SET session_replication_role = replica")

    def status(self, draft):
        return self.agent.value("SELECT ai_draft_status(%s)", draft["draft_id"])

    def faults(self, kind, document):
        error = self.draft(kind, document).get("error", {})
        return {fault["field"]: fault["message"] for fault in error.get("faults", [])}

    def needs_grant(self):
        tools = self.agent.value("SELECT ai_list_tools()")["tools"]
        require("ai_draft" not in [tool["name"] for tool in tools], "it is listed")
        result = self.draft("C_Order", ORDER)
        require(result["status"] == "PermissionDenied", result)

    def every_field(self, kind):
        """Each field of the kind is in the dictionary, and reaches its import row."""
        document = FULL[kind]
        header = {name: value for name, value in document.items() if name != "lines"}
        rows = [{**header, **line} for line in document.get("lines", [{}])]
        given = set(itertools.chain(*rows))
        if kind == "C_Payment":
            given.add("C_Charge_ID")  # which cannot be given with an invoice
        granted = set(self.grant(kind)["fields"])
        listed = "SELECT name FROM ai_gateway.draft_field WHERE kind = %s"
        require(given == granted == set(self.db.column(listed, kind)), given ^ granted)

        approval = self.approve(self.stored(kind, document))
        table = approval["import_table"]
        for key, row in zip(approval["import_ids"], rows, strict=True):
            row.update(AD_Client_ID=11, CreatedBy=self.agent.user_id, I_IsImported="N")
            matching = " AND ".join(f"{name} = %s" for name in row)
            sql = f"SELECT count(*) FROM {table} WHERE {table}_ID = %s AND {matching}"
            require(self.db.value(sql, key, *row.values()) == 1, f"row {key} differs")

    def lands_in_real_columns(self):
        missing = self.db.column(
            """SELECT lands_in FROM ai_gateway.draft_field EXCEPT
               SELECT TableName || '.' || ColumnName
               FROM AD_Table JOIN AD_Column USING (AD_Table_ID)"""
        )
        require(not missing, missing)

    def summary(self):
        before = self.db.value("SELECT count(*) FROM I_Order")
        summary = self.stored("C_Order", ORDER)["summary"]
        for name in ("Sales Order", "HQ", "C&W Construction", "Patio Table"):
            require(name in summary, summary)
        require(self.db.value("SELECT count(*) FROM I_Order") == before, "it wrote")

    def defaults(self):
        """The import would find no document type, and ignore the partner's terms."""
        purchase = {**ORDER, "C_BPartner_ID": 114, "IsSOTrx": "N"}
        for document, expected in (
            (ORDER, (132, 101, 106)),
            (purchase, (126, 102, 106)),
        ):
            key = self.approve(self.stored("C_Order", document))["import_ids"][0]
            chosen = self.db.rows(
                """SELECT C_DocType_ID, M_PriceList_ID, C_PaymentTerm_ID FROM I_Order
                   WHERE I_Order_ID = %s""",
                key,
            )
            require(chosen == [expected], chosen)

    def what_would_not_import(self):
        lines = [{"M_Product_ID": 50000, "QtyOrdered": 1}]
        lines.append({"C_Charge_ID": 100, "QtyOrdered": 1})
        faults = self.faults("C_Order", {**ORDER, "C_DocType_ID": 131, "lines": lines})
        require(set(faults) == {"C_DocType_ID", "M_Product_ID", "C_Charge_ID"}, faults)
        partner = {"AD_Org_ID": 11, "Value": "T", "Name": "T", "Address1": "1 Road"}
        partner.update(City="Austin", C_Country_ID=100)
        faults = self.faults("C_BPartner", partner)
        require(set(faults) == {"C_Country_ID"}, faults)

    def all_faults(self):
        wrong = {"C_BPartner_Location_ID": 108, "C_DocType_ID": 126}
        wrong.update(DeliveryRule="?", M_PriceList_ID=102, DocAction="CO")
        faults = self.faults("C_Order", {**ORDER, **wrong})
        require(set(faults) == set(wrong), faults)

    def never_merged(self, native):
        """The rows, in the import's order, fall into one run for each draft."""
        scenarios.use_native_sequences(self.db, native, "I_Order")
        self.db.run("DELETE FROM I_Order")
        document = {**ORDER, "lines": ORDER["lines"] * 2}
        for _ in range(3):
            self.approve(self.stored("C_Order", document))
        numbers = self.db.column(
            """SELECT DocumentNo FROM I_Order
               ORDER BY C_BPartner_ID, BillTo_ID, C_BPartner_Location_ID, I_Order_ID"""
        )
        runs = [len(list(run)) for _, run in itertools.groupby(numbers)]
        require(runs == [2, 2, 2], numbers)

    def followed(self):
        draft = self.stored("C_Order", ORDER)
        states = [self.status(draft)["state"]]
        key = self.approve(draft)["import_ids"][0]
        for edit in (
            "I_ErrorMsg = ' '",
            "I_ErrorMsg = ' ERR=No PriceList, '",
            "I_ErrorMsg = ' ', I_IsImported = 'Y', C_Order_ID = 100",
        ):
            self.db.run(f"UPDATE I_Order SET {edit} WHERE I_Order_ID = %s", key)
            states.append(self.status(draft)["state"])
        require(states == ["pending", "approved", "failed", "imported"], states)
        require(self.status(draft)["record"]["DocumentNo"] == "80000", "another order")

    def no_update(self):
        taken = {"AD_Org_ID": 11, "Value": "C&W", "Name": "Another"}
        require(set(self.faults("C_BPartner", taken)) == {"Value"}, "it is allowed")

    def checked_again(self, edit, undo, cause):
        draft = self.stored("C_Order", ORDER)
        self.db.run(edit)
        try:
            require(self.draft("C_Order", ORDER)["status"] != "Success", "drafted")
            require(not self.approve(draft), "approved")
        except psycopg2.errors.ObjectNotInPrerequisiteState as error:
            require(cause in str(error), error)
        finally:
            self.db.run(undo)

    def chained(self):
        verdict = self.db.value("SELECT ai_gateway.verify_audit()")
        require(verdict["ok"] and verdict["unsealed"] == 0, verdict)
        unrecorded = self.db.column(
            """SELECT draft_id FROM ai_gateway.draft WHERE decision = 'approved' EXCEPT
               SELECT (details ->> 'draft_id')::integer
               FROM ai_gateway.audit_administration WHERE act = 'approve_draft'"""
        )
        require(not unrecorded, unrecorded)


# A flag that forbids, where it is set, and what the approver is then told.
OBSTACLES = [
    ("AD_Window_Access", "IsReadWrite", "N", "true", "any of its windows"),
    ("AD_Role_OrgAccess", "IsReadOnly", "Y", "AD_Org_ID = 11", "write in org 11"),
    ("M_Product", "IsActive", "N", "M_Product_ID = 134", "inactive"),
    ("C_BPartner", "IsSummary", "Y", "C_BPartner_ID = 117", "groups others"),
]


def test_drafts(tap, copy, _questions):
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    drafts = Drafts(copy, copy.create_agent())
    # The tables that are drawn from the role's windows must be enough.
    copy.run("SELECT ai_gateway.alter_agent(%s, clear => '{tables}')", drafts.name)

    tap.prefix = "drafts: "
    tap.check("none without a grant", drafts.needs_grant)
    for kind in FULL:
        tap.check(f"every field of {kind}", drafts.every_field, kind)
    tap.check("fields land in real columns", drafts.lands_in_real_columns)
    tap.check("names in the summary", drafts.summary)
    tap.check("defaults", drafts.defaults)
    tap.check("what would not import", drafts.what_would_not_import)
    tap.check("all faults at once", drafts.all_faults)
    tap.check("no update of a partner", drafts.no_update)
    tap.check("followed to the order", drafts.followed)
    for table, flag, value, where, cause in OBSTACLES:
        edit = f"UPDATE {table} SET {flag} = '%s' WHERE {where}"
        edits = edit % value, edit % {"Y": "N", "N": "Y"}[value]
        tap.check(f"{table}.{flag}", drafts.checked_again, *edits, cause)
    draft_kinds.check_kinds(tap, drafts)
    tap.check("never merged", drafts.never_merged, False)
    tap.check("never merged, with native sequences", drafts.never_merged, True)
    tap.check("in the chain", drafts.chained)
