"""Generates a caller and its access rules, as rows of the ERP's own tables."""

import itertools

from erp import TABLES, VIEWS

ROLE, TEMPLATES, COVERED_ROLES, COVERED_USER = 900, [901, 902, 903], [904, 905], 900
ROLES = [ROLE] + TEMPLATES + COVERED_ROLES
USERS = {10: [103, 104], 20: [202]}
ORGS = {10: [100, 101, 110, 111, 112, 113, 114, 115, 120, 121, 122], 20: [201, 202]}
SUMMARIES = {10: [100, 110, 120], 20: []}  # drawn twice as often as the other orgs

KEYED = """ad_org ad_user c_bpartner c_bpartner c_doctype c_elementvalue c_invoice
    c_location c_order c_order c_orderline c_payment fact_acct m_product m_product
    m_product_category""".split()

VALIDATIONS = [
    ("c_order", "C_Order.SalesRep_ID = @#AD_User_ID@"),
    ("c_order", "C_Order.IsSOTrx = 'N' OR GrandTotal < @+Ceiling:900@"),
    ("c_order", "DateOrdered < '@#Date@' AND C_Order.C_Order_ID % 3 <> 0"),
    ("c_orderline", "QtyOrdered > @$sysconfig.ORACLE_QTY:2@"),
    ("c_invoice", "C_Invoice.GrandTotal <= @+Ceiling@"),
    ("c_invoice", "SalesRep_ID = @SalesRep_ID@ OR SalesRep_ID IS NULL"),
    ("c_invoice_v", "C_Invoice_v.DocStatus = 'CO'"),
    ("c_payment", "C_Payment.C_Currency_ID = @$C_Currency_ID@"),
    ("c_payment", "CreditCardNumber IS NULL"),
    ("c_bpartner", "C_BPartner.TaxID NOT LIKE '%3'"),
    (
        "c_bpartner",
        "EXISTS (SELECT 1 FROM C_BP_Group g WHERE g.Value <> 'VENDOR'"
        " AND g.C_BP_Group_ID = C_BPartner.C_BP_Group_ID)",
    ),
    ("ad_user", "Name = '@#AD_User_Name@' OR EMail LIKE 'buyer@@%'"),
    ("ad_user", "Value <> '@#AD_User_ID.Value@'"),
    ("m_product", "M_Product.Weight < 2 AND AD_Client_ID = @#AD_Client_ID@"),
    ("m_product_trl", "M_Product_Trl.Name < 'S'"),
    ("fact_acct", "AmtAcctDr > 0 OR Fact_Acct.Account_ID % 2 = @#AD_Role_ID@ % 2"),
    ("rv_bpartner", "RV_BPartner.IsCustomer = 'Y'"),
    ("c_invoiceline", "Line <> @NoSuchVariable@"),
]

LIMITS = """calls_per_minute => 1000000, default_rows => 10000, max_rows => 10000,
    max_bytes => 16000000, timeout => '60 s'"""

_serial = itertools.count()


def install(erp):
    """Adds the roles that every caller uses, and the user whom it may cover for."""
    erp.run(
        """INSERT INTO AD_User (AD_User_ID, AD_Client_ID, Name) VALUES (%s, 10, 'Away');
           INSERT INTO AD_Role (AD_Role_ID, Name)
           SELECT id, 'Generated ' || id FROM unnest(%s) id""",
        COVERED_USER,
        ROLES,
    )


class Caller:
    """A new agent.  Each method in self.kinds draws one kind of rule afresh."""

    token = None
    colleagues = ()

    def __init__(self, erp, rng):
        self.erp = erp
        self.rng = rng
        self.client = 10 if rng.random() < 0.85 else 20
        self.user = rng.choice(USERS[self.client])
        self.login = f"{erp.dbname}_{next(_serial)}"
        self.kinds = [
            self.flags,
            self.orgs,
            self.org_tree,
            self.tables,
            self.columns,
            self.secure_columns,
            self.buttons,
            self.records,
            self.locks,
            self.validations,
            self.settings,
            self.inclusions,
            self.substitutes,
        ]
        self._create_agent()
        for kind in self.kinds:
            kind()

    def flags(self):
        for role in ROLES:
            self.erp.run(
                """UPDATE AD_Role SET IsAccessAllOrgs = %s, IsUseUserOrgAccess = %s,
                          IsPersonalAccess = %s, IsActive = %s, AD_Tree_Org_ID = %s,
                          PredefinedContextVariables = %s
                   WHERE AD_Role_ID = %s""",
                self._flag(0.4),
                self._flag(0.25),
                self._flag(0.2),
                self._flag(1 if role == ROLE else 0.9),
                self.rng.choice([None, self.client, self.client]),
                self.rng.choice([None, "Ceiling=2000", 'A=1\n Ceiling = "5000" ']),
                role,
            )

    def orgs(self):
        def grants(owner):
            orgs = self._some(ORGS[self.client] + [0] + SUMMARIES[self.client], 6)
            return [(owner(), org, self._flag(0.3)) for org in orgs]

        self._replace(
            "AD_Role_OrgAccess", "AD_Role_ID, AD_Org_ID, IsReadOnly", grants(self._role)
        )
        self._replace(
            "AD_User_OrgAccess",
            "AD_User_ID, AD_Org_ID, IsReadOnly",
            grants(lambda: self.rng.choice([self.user] * 3 + [COVERED_USER])),
        )

    def org_tree(self):
        for table, key in (("AD_TreeNode", "Node_ID"), ("AD_Org", "AD_Org_ID")):
            self.erp.run(
                f"""UPDATE {table}
                    SET IsActive = CASE WHEN {key} = ANY (%s) THEN 'N' ELSE 'Y' END""",
                self._some(ORGS[self.client], len(ORGS[self.client]) // 3 + 1),
            )

    def tables(self):
        rng, rows = self.rng, []
        if rng.random() < 0.15:
            role = self._role()
            for table in rng.sample(TABLES, 14) + VIEWS + self.erp.figure_tables_only:
                rows.append((role, self.erp.ids[table], "A", "N", self._flag(0.5)))
        for table in self._some(TABLES + VIEWS, 3):
            for role in self._roles():
                rule = rng.choice("AAAARE"), self._flag(0.97), self._flag(0.4)
                rows.append((role, self.erp.ids[table], *rule))
        self._replace(
            "AD_Table_Access",
            "AD_Role_ID, AD_Table_ID, AccessTypeRule, IsExclude, IsReadOnly",
            rows,
        )

    def columns(self):
        rows = []
        for table in self._some(TABLES + VIEWS, 8):
            columns = self.erp.columns[table]
            exclude = self._flag(0.85)
            for column in self._some(columns, 3 if exclude == "Y" else len(columns)):
                for role in self._roles():
                    rule = column.id, exclude, self._flag(0.2)
                    rows.append((role, self.erp.ids[table], *rule))
        self._replace(
            "AD_Column_Access",
            "AD_Role_ID, AD_Table_ID, AD_Column_ID, IsExclude, IsReadOnly",
            rows,
        )

    def secure_columns(self):
        columns = [
            column.id
            for table in TABLES
            for column in self.erp.columns[table]
            if column.name in ("name", "description", "grandtotal", "priceactual")
        ]
        self.erp.run(
            """UPDATE AD_Column SET (IsSecure, IsEncrypted) = (
                   CASE WHEN AD_Column_ID = ANY (%s) THEN 'Y' ELSE 'N' END,
                   CASE WHEN AD_Column_ID = ANY (%s) THEN 'Y' ELSE 'N' END)
               WHERE AD_Column_ID = ANY (%s)""",
            self._some(columns, 2),
            self._some(columns, 2),
            columns,
        )

    def buttons(self):
        for target in ("AD_Process", "AD_InfoWindow"):
            rows = [(role, 1) for role in self._some(ROLES, 4)]
            self._replace(f"{target}_Access", f"AD_Role_ID, {target}_ID", rows, 0.7)

    def records(self):
        rows = []
        for table in self._some(KEYED, 4):
            keys = self._keys(table)
            share = self.rng.choice([1, 1, 1, 0.1])
            dependent = self.rng.choice([0, 0.5, 0.8, 1])
            for key in self._some(keys, len(keys) // 4 + 1 if share == 1 else 90):
                for role in self._roles():
                    rule = self._flag(share), self._flag(0.2), self._flag(dependent)
                    rows.append((role, self.erp.ids[table], key, *rule))
        if self.rng.random() < 0.03:
            rows.append((ROLE, self.erp.ids["m_product_trl"], 1001, "Y", "N", "N"))
        self._replace(
            "AD_Record_Access",
            "AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsReadOnly,"
            " IsDependentEntities",
            rows,
        )

    def locks(self):
        rows = [
            (user, self.erp.ids[table], key)
            for table in self._some(KEYED, 4)
            for user in (self.user, 102)
            for key in self._some(self._keys(table), 5)
        ]
        self._replace("AD_Private_Access", "AD_User_ID, AD_Table_ID, Record_ID", rows)

    def validations(self):
        rows = [
            (
                self.erp.ids[table],
                code,
                self.rng.choice([None, None, ROLE, ROLE, TEMPLATES[0]]),
                self.rng.choice([None, None, None, self.user, COVERED_USER]),
            )
            for table, code in self._some(VALIDATIONS, 7)
        ]
        self._replace(
            "AD_TableValRule", "AD_Table_ID, Code, AD_Role_ID, AD_User_ID", rows
        )
        self.erp.run(
            """UPDATE AD_TableValRule SET AD_Client_ID = %s WHERE AD_Table_ID = %s""",
            self.rng.choice([0, 30 - self.client]),
            rows[0][0] if rows else 0,
        )

    def settings(self):
        name = "READ_TABLES_NOT_IN_TABLE_ACCESS_INCLUDE_LIST"
        self.erp.run(
            """DELETE FROM AD_SysConfig WHERE AD_SysConfig_ID > 100;
               INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value)
               VALUES (101, %s, %s, %s), (102, %s, 'ORACLE_QTY', %s)""",
            self.rng.choice([10, 20]),
            name,
            self.rng.choice(["N", "N", "Y", "True"]),
            self.rng.choice([0, 10, 20]),
            self.rng.randint(1, 9),
        )

    def inclusions(self):
        first, second, third = TEMPLATES
        edges = [(ROLE, first), (ROLE, second), (ROLE, third), (first, third)]
        edges.append((COVERED_ROLES[0], second))
        numbers = self.rng.choice([[10, 10, 20]] * 4 + [[-1, -1, 0]])
        rows = [(*e, self.rng.choice(numbers)) for e in self._some(edges, 5)]
        self._replace("AD_Role_Included", "AD_Role_ID, Included_Role_ID, SeqNo", rows)

    def substitutes(self):
        start = self.rng.choice([None, "2020-01-01", "2020-01-01", "2999-01-01"])
        end = self.rng.choice([None, "2999-12-31", "2999-12-31", "2020-12-31"])
        self._replace(
            "AD_User_Substitute",
            "AD_User_Substitute_ID, Name, AD_User_ID, Substitute_ID, ValidFrom, ValidTo",
            [(1, "Cover", COVERED_USER, self.user, start, end)],
        )
        rows = [(self.user, ROLE)]
        rows += [(COVERED_USER, role) for role in self._some(COVERED_ROLES, 2)]
        self._replace("AD_User_Roles", "AD_User_ID, AD_Role_ID", rows, 1)

    def _create_agent(self):
        rng, erp = self.rng, self.erp
        tables = orgs = None
        if rng.random() < 0.3:
            chosen = rng.sample(TABLES, rng.choice([4, 12, 18]))
            tables = [self._grant(table) for table in chosen] + VIEWS
            tables += erp.figure_tables_only
        if rng.random() < 0.2:
            orgs = rng.sample(ORGS[self.client], len(ORGS[self.client]) // 2)

        erp.run(
            """UPDATE AD_Role SET AD_Client_ID = %s, IsAccessAllOrgs = 'Y'
               WHERE AD_Role_ID = ANY (%s);
               UPDATE AD_Org SET IsActive = 'Y';
               DELETE FROM AD_Table_Access;
               DELETE FROM oracle.caller;
               INSERT INTO oracle.caller VALUES (%s, %s, %s, %s, %s)""",
            *(self.client, ROLES),
            *(self.client, ROLE, self.user, tables, orgs),
        )
        self._replace("AD_User_Roles", "AD_User_ID, AD_Role_ID", [(self.user, ROLE)], 1)
        self.let_in(tables or ["*"], orgs and "{%s}" % ",".join(map(str, orgs)))

    def let_in(self, tables, orgs):
        self.erp.run(
            f"""SELECT ai_gateway.create_agent(%s, %s, ad_user => %s, tables => %s,
                    orgs => %s, {LIMITS})""",
            *(self.login, str(ROLE), str(self.user), tables, orgs),
        )

    def sign_in(self):
        """An agent has nothing to do."""

    def _grant(self, table):
        if self.rng.random() < 0.8:
            return table
        names = [column.name for column in self.erp.columns[table]]
        return table + ":" + ",".join(self.rng.sample(names, len(names) * 2 // 3))

    def _replace(self, table, columns, rows, active=0.9):
        self.erp.run(f"DELETE FROM {table}")
        if rows:
            self.erp.run(
                f"""INSERT INTO {table} (AD_Client_ID, IsActive, {columns})
                    VALUES {", ".join(["%s"] * len(rows))} ON CONFLICT DO NOTHING""",
                *[(self.client, self._flag(active), *row) for row in rows],
            )

    def _keys(self, table):
        return [int(key) for key in self.erp.find(table, f"{table}_id").values]

    def _flag(self, chance):
        return "Y" if self.rng.random() < chance else "N"

    def _some(self, choices, most):
        return self.rng.sample(choices, self.rng.randint(0, min(most, len(choices))))

    def _role(self):
        return self.rng.choice([ROLE] * 5 + ROLES)

    def _roles(self):
        """One role, or several whose rules then compete for the same key."""
        return [self._role()] if self.rng.random() < 0.7 else self.rng.sample(ROLES, 3)
