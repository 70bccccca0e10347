"""Checks of what the ERP restricts through its own windows and sessions."""

from tap import require
from tools import add_row

ROLE = "GardenWorld User"
SALES_ORDER = 143


def answer(agent, call, *parameters):
    return agent.value(f"SELECT {call}", *parameters)


def refusal(agent, table):
    return agent.ask(f"SELECT FROM {table}").get("error", {}).get("message", "")


def tab_id(copy, table):
    return copy.value(
        """SELECT AD_Tab_ID FROM AD_Tab tab JOIN AD_Table USING (AD_Table_ID)
           WHERE tab.AD_Window_ID = %s AND TableName = %s""",
        SALES_ORDER,
        table,
    )


def own_rows(agent):
    for table in "AD_Note", "AD_UserPreference":
        require("agent's tables" in refusal(agent, table), f"{table} is open")
    for table in "C_Order", "C_BPartner", "AD_User":
        require(not refusal(agent, table), f"{table} is refused")


def implied(copy, agent):
    tables = """M_StorageOnHand M_StorageReservation C_Conversion_Rate AD_TreeNode
        AD_ClientInfo C_PeriodControl RV_OpenItemToDate C_Invoice_Header_v"""
    for table in filter(copy.kind, tables.split()):
        require(not refusal(agent, table), f"{table} is refused")
    for table in filter(copy.kind, "Fact_Acct RV_Fact_Acct M_Cost HR_Employee".split()):
        require("agent's tables" in refusal(agent, table), f"{table} is open")


def attached(agent):
    for table in "AD_Image", "AD_PostIt", "CM_ChatEntry", "AD_TableAttribute":
        require("it is closed" in refusal(agent, table), f"{table} is open")


def customization(copy, agent, role):
    """Hides a field and a tab, and filters the first tab to one order."""
    first, second = copy.column(
        "SELECT C_Order_ID FROM C_Order WHERE IsSOTrx = 'Y' ORDER BY 1 LIMIT 2"
    )
    window = add_row(
        copy, "AD_UserDef_Win", AD_Window_ID=SALES_ORDER, AD_Role_ID=role, Name=None
    )
    order = add_row(
        copy,
        "AD_UserDef_Tab",
        AD_UserDef_Win_ID=window,
        AD_Tab_ID=tab_id(copy, "C_Order"),
        WhereClause=f"C_Order.C_Order_ID = {first}",
    )
    add_row(
        copy,
        "AD_UserDef_Tab",
        AD_UserDef_Win_ID=window,
        AD_Tab_ID=tab_id(copy, "C_OrderTax"),
        DisplayLogic="1=2",
    )
    field = copy.value(
        """SELECT AD_Field_ID FROM AD_Field JOIN AD_Column USING (AD_Column_ID)
           WHERE AD_Tab_ID = %s AND ColumnName = 'GrandTotal'""",
        tab_id(copy, "C_Order"),
    )
    add_row(
        copy,
        "AD_UserDef_Field",
        AD_UserDef_Tab_ID=order,
        AD_Field_ID=field,
        IsDisplayed="N",
    )

    record = answer(agent, "ai_record_context('Sales Order', %s::integer)", first)
    columns = {field["column"] for field in record["fields"]}
    tables = {tab["table"] for tab in record["child_tabs"]}
    require(columns & {"TotalLines", "GrandTotal"} == {"TotalLines"}, str(columns))
    require(tables & {"C_OrderLine", "C_OrderTax"} == {"C_OrderLine"}, str(tables))
    other = answer(agent, "ai_record_context('Sales Order', %s::integer)", second)
    require("error" in other, "the tab's added filter is ignored")


def row_cap(copy, agent, role):
    copy.run("UPDATE AD_Role SET MaxQueryRecords = 2 WHERE AD_Role_ID = %s", role)
    result = agent.ask("SELECT Name FROM C_BPartner")
    require(result["row_count"] == 2 and result["truncated"], str(result))


def ended_session(copy, agent):
    token = answer(agent, "ai_open_session()")["session"]
    twin = answer(agent, "ai_validate_session(%s)", token)["ad_session_id"]
    copy.run("UPDATE AD_Session SET Processed = 'Y' WHERE AD_Session_ID = %s", twin)
    result = answer(agent, "ai_validate_session(%s)", token)
    require(result["status"] == "PermissionDenied", str(result))


def test_windows(tap, copy, _questions):
    copy.run("CREATE EXTENSION ai_gateway")
    role = copy.value("SELECT AD_Role_ID FROM AD_Role WHERE Name = %s", ROLE)
    agent = copy.create_agent(ROLE, tables=None)

    tap.prefix = "default tables: "
    tap.check("none that is shown only for the user's own rows", own_rows, agent)
    tap.check("those that its windows use, but no accounting", implied, copy, agent)
    tap.check("none that is attached to other records", attached, agent)
    tap.check("a customization", customization, copy, agent, role)
    tap.check("MaxQueryRecords", row_cap, copy, agent, role)
    tap.check("a session that the ERP ends", ended_session, copy, agent)
