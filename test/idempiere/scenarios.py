"""Edits to the copy, each of which sets up a situation to be tested."""

import uuid

from database import ROLE

# The rule rows that reference.py does not model in general.
ROLE_RULES = "AD_Table_Access AD_Column_Access AD_Record_Access AD_Role_Included"

UUID_TABLES = """AD_User AD_User_Roles AD_Role AD_Role_OrgAccess AD_Org AD_Table
    AD_Sequence AD_Record_Access AD_Private_Access C_BPartner C_Order"""

NEWER_TABLES = "AD_TableValRule"

NEWER_COLUMNS = """AD_Role.PredefinedContextVariables AD_Role.RoleType
    AD_Role.IsClientAdministrator AD_Column.AD_InfoWindow_ID
    AD_User.AuthenticationType AD_User.PasswordHashAlgorithm AD_User.SaltAlgorithm
    AD_User.IsNoExpire AD_User.IsSupportUser AD_User.IsVendorLead
    AD_Client.AuthenticationType"""


def role_id(copy):
    return copy.value("SELECT AD_Role_ID FROM AD_Role WHERE Name = %s", ROLE)


def client_id(copy):
    return copy.value("SELECT AD_Client_ID FROM AD_Role WHERE Name = %s", ROLE)


def stock_role(copy):
    """Takes from the role the rules that a site may have added."""
    role = role_id(copy)
    for table in ROLE_RULES.split():
        only = "AND AccessTypeRule = 'A'" if table == "AD_Table_Access" else ""
        copy.run(f"DELETE FROM {table} WHERE AD_Role_ID = %s {only}", role)
    if copy.kind("AD_TableValRule"):
        copy.run("DELETE FROM AD_TableValRule")
    copy.run("UPDATE AD_Role SET IsUseUserOrgAccess = 'N' WHERE AD_Role_ID = %s", role)


def add_rule(copy, table, about, **values):
    """Inserts a rule row of the role's client about the table named."""
    values.update(
        AD_Table_ID=copy.value(
            "SELECT AD_Table_ID FROM AD_Table WHERE TableName = %s", about
        ),
        AD_Client_ID=client_id(copy),
        AD_Org_ID=0,
        IsActive="Y",
        Created="now",
        CreatedBy=100,
        Updated="now",
        UpdatedBy=100,
    )
    copy.run(
        f"INSERT INTO {table} ({', '.join(values)}) VALUES %s", tuple(values.values())
    )


def exclude_table(copy, table):
    add_rule(
        copy,
        "AD_Table_Access",
        table,
        AD_Role_ID=role_id(copy),
        AccessTypeRule="A",
        IsExclude="Y",
        IsReadOnly="N",
        IsCanReport="N",
        IsCanExport="N",
    )


def most_used(copy, table, column):
    """The value whose loss the most rows of the role's client would notice."""
    return copy.value(
        f"""SELECT mode() WITHIN GROUP (ORDER BY t.{column}) FROM {table} t
            JOIN AD_Role r USING (AD_Client_ID) WHERE r.Name = %s""",
        ROLE,
    )


def narrow_role(copy, agent):
    """Gives the role a rule of each kind, and another tenant some of its rows."""
    role = role_id(copy)
    exclusion = dict(AD_Role_ID=role, IsExclude="Y", IsReadOnly="N")

    copy.run(
        """UPDATE AD_Role r SET AD_Tree_Org_ID = i.AD_Tree_Org_ID FROM AD_ClientInfo i
           WHERE i.AD_Client_ID = r.AD_Client_ID AND r.AD_Role_ID = %s""",
        role,
    )
    for table in ("C_OrderLine", "C_InvoiceLine", "Fact_Acct", "M_Product"):
        copy.run(
            f"""UPDATE {table} SET AD_Client_ID = 999999
                WHERE AD_Client_ID > 0 AND mod({table}_ID, 5) = 0"""
        )
    copy.run(
        """UPDATE AD_User SET AD_Client_ID = 999999
           WHERE AD_Client_ID > 0 AND mod(AD_User_ID, 2) = 0 AND AD_User_ID <> %s""",
        agent.user_id,
    )
    add_rule(
        copy,
        "AD_Record_Access",
        "C_BPartner",
        Record_ID=most_used(copy, "C_Invoice", "C_BPartner_ID"),
        IsDependentEntities="Y",
        **exclusion,
    )
    add_rule(
        copy,
        "AD_Private_Access",
        "M_Product",
        AD_User_ID=100,
        Record_ID=most_used(copy, "C_OrderLine", "M_Product_ID"),
    )
    for table, column in (("C_BPartner", "SO_CreditLimit"), ("M_Product", "Help")):
        column_id = copy.value(
            """SELECT AD_Column_ID FROM AD_Column JOIN AD_Table USING (AD_Table_ID)
               WHERE TableName = %s AND ColumnName = %s""",
            table,
            column,
        )
        add_rule(copy, "AD_Column_Access", table, AD_Column_ID=column_id, **exclusion)
    if copy.kind("AD_TableValRule"):
        add_rule(
            copy,
            "AD_TableValRule",
            "M_ProductPrice",
            AD_TableValRule_UU=str(uuid.uuid4()),
            AD_Role_ID=role,
            Code="M_ProductPrice.PriceStd > 20",
        )


def open_tables(copy, tables):
    copy.run(
        "INSERT INTO ai_gateway.table_override SELECT unnest(%s::text[]), true", tables
    )


def older_release(copy):
    """Makes UUID columns text, and removes what recent releases added."""
    for table in UUID_TABLES.split():
        # The column is replaced, since views keep its type from changing.
        copy.run(
            f"""ALTER TABLE {table} RENAME {table}_UU TO replaced;
                ALTER TABLE {table} ADD {table}_UU varchar(36) UNIQUE;
                UPDATE {table} SET {table}_UU = replaced;
                ALTER TABLE {table} DROP replaced CASCADE"""
        )
    for table in NEWER_TABLES.split():
        copy.run(f"DROP TABLE IF EXISTS {table} CASCADE")
    for name in NEWER_COLUMNS.split():
        table, column = name.split(".")
        copy.run(f"ALTER TABLE {table} DROP IF EXISTS {column} CASCADE")


def use_native_sequences(copy, native, table="AD_User"):
    """Chooses where ids come from, and returns the table's next id."""
    copy.run(
        "UPDATE AD_SysConfig SET Value = %s WHERE Name = 'SYSTEM_NATIVE_SEQUENCE'",
        "Y" if native else "N",
    )
    next_id = copy.value(f"SELECT greatest(max({table}_ID), 1e6) + 100 FROM {table}")
    if native:
        copy.run(f"CREATE SEQUENCE IF NOT EXISTS {table}_SQ")
        copy.run(f"SELECT setval('{table}_SQ', %s, false)", int(next_id))
    else:
        copy.run(
            """UPDATE AD_Sequence SET CurrentNext = %s
               WHERE Name = %s AND IsTableID = 'Y'""",
            next_id,
            table,
        )
    return next_id
