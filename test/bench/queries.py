"""The benchmark's queries, and the pgbench script that each rival runs for one."""

import re
from dataclasses import dataclass


@dataclass
class Query:
    """In "sql", {alias} marks where hand-written SQL has that table's filter."""

    name: str
    sql: str
    calls: int


QUERIES = [
    Query(
        "a row by key",
        "SELECT DocumentNo, DateOrdered, DocStatus, GrandTotal FROM C_Order o"
        " WHERE C_Order_ID = :order{o}",
        2000,
    ),
    Query(
        "three-table join",
        "SELECT b.Name, o.DocumentNo, sum(l.LineNetAmt) FROM C_BPartner b"
        " JOIN C_Order o ON o.C_BPartner_ID = b.C_BPartner_ID"
        " JOIN C_OrderLine l ON l.C_Order_ID = o.C_Order_ID"
        " WHERE b.C_BPartner_ID = :partner{b}{o}{l} GROUP BY 1, 2 ORDER BY 2",
        500,
    ),
    Query(
        "a page of 100",
        "SELECT C_Order_ID, DocumentNo, DateOrdered, DocStatus, C_BPartner_ID,"
        " GrandTotal FROM C_Order o WHERE C_Order_ID > :order{o}"
        " ORDER BY C_Order_ID LIMIT 100",
        800,
    ),
    Query(
        "1,000 wide rows",
        "SELECT * FROM C_Order o WHERE C_Order_ID > :order{o}"
        " ORDER BY C_Order_ID LIMIT 1000",
        50,
    ),
    Query(
        "a large aggregate",
        "SELECT AD_Org_ID, DocStatus, count(*), sum(GrandTotal) FROM C_Order o"
        " WHERE GrandTotal > :amount{o} GROUP BY 1, 2 ORDER BY 1, 2",
        3,
    ),
    Query(
        "a view",
        "SELECT DocumentNo, DateOrdered, Name, ISO_Code, GrandTotal FROM RV_Order v"
        " WHERE C_BPartner_ID = :partner{v} ORDER BY 1",
        500,
    ),
]
BY_KEY = QUERIES[0]
AGGREGATE = QUERIES[4]

FILTER = r" AND \1.AD_Client_ID IN (10, 0) AND \1.AD_Org_ID IN (110, 111, 112, 113, 0)"


def unfiltered(query: Query) -> str:
    return re.sub(r"\{(\w)\}", "", query.sql)


def never_seen(query: Query) -> str:
    """With a constant that the gateway cannot lift, so that no plan is reused."""
    return re.sub(r"\{\w\}", "", query.sql.replace("{", " AND :salt > 0{", 1))


def filtered(query: Query) -> str:
    return re.sub(r"\{(\w)\}", FILTER, query.sql)


def through_gateway(sql: str) -> str:
    return f"SELECT ai_secure_query($${sql}$$, max_rows => 1000)"


def outside_lull(statement: str) -> str:
    """A transaction with an id reads the rules, as any does after the ERP's commit."""
    return statement.replace("SELECT", "SELECT pg_current_xact_id(),", 1)


def with_audit(sql: str) -> str:
    """The query and its audit row, in one round trip and one transaction."""
    return (
        f"{sql} \\; INSERT INTO public.floor_audit (AIG_QueryAudit_UU, Created,"
        " AD_Client_ID, AD_Org_ID, CreatedBy, AD_User_ID, AD_Role_ID, AIG_Agent,"
        " AIG_Tool, AIG_QuerySQL, AIG_QueryStatus, AIG_RowCount)"
        " VALUES (gen_random_uuid(), now(), 10, 0, 103, 103, 103, session_user,"
        f" 'query', $${sql}$$, 'Success', 1)"
    )


def pipelined(statements: str) -> str:
    """The same round trip for prepared statements, which come one at a time."""
    query, audit = statements.split("\\;")
    return f"\\startpipeline\n{query};\n{audit.replace(':', '')};\n\\endpipeline"


def script(statement: str, orders: int) -> str:
    """pgbench writes new constants into the text of each call."""
    return (
        f"\\set order random(1000000, {1000000 + orders - 5000})\n"
        f"\\set partner random(1000000, {1000000 + orders // 20 - 1})\n"
        "\\set amount random(1, 500)\n"
        "\\set salt random(1, 1000000000)\n"
        f"{statement}\n"
    )
