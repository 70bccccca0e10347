"""An approver's inbox and a draft's page show only what the approver may see.

A draft is listed just if the copy would have its rows, or else the inbox says that a
rule cannot be tried.  No page names a hidden partner or product, though the agent
saw it.  And nothing on them changes when hidden rows and masked columns do.
"""

import collections
import contextlib
import json
import random

import psycopg2
import roles
from answers import Copy, Gateway
from erp import Erp, scratch_erp
from figures import steady
from people import Person
from prices import PRICE_TABLES, READ, Buyer
from tap import require

TAMPERED = READ + ["c_order", "c_orderline"]
UNUSED_ID = 9999999
VALIDATIONS = [
    ("c_order", "C_Order.SalesRep_ID = @#AD_User_ID@"),
    ("c_order", "DocStatus = 'CO' OR SalesRep_ID = 103"),
    ("c_order", "DocStatus IS NULL"),
    (
        "c_order",
        "AD_Org_ID NOT IN (SELECT AD_Org_ID FROM AD_Org WHERE AD_Org_ID > 111)",
    ),
    ("c_orderline", "QtyOrdered > 2"),
    ("c_bpartner", "C_BPartner_ID % 2 = 0"),
    ("m_product", "M_Product_ID % 4 = 1"),
]


class Approver(Buyer, Person):
    """Is of the drafts' tenant, and has few rules on rows, so that many are shown."""

    columns = roles.Caller.columns

    def __init__(self, erp: Erp, rng: random.Random, rule: tuple[str, str]) -> None:
        self.rule = rule
        super().__init__(erp, rng)

    def let_in(self, tables: list[str], orgs: str | None) -> None:
        super().let_in(tables, orgs)
        self.erp.run("SELECT ai_gateway.grant_approval('staff', 'C_Order')")

    def _create_agent(self) -> None:
        self.client, self.user = 10, self.rng.choice(roles.USERS[10])
        super()._create_agent()

    def validations(self) -> None:
        rows = [(self.erp.ids[self.rule[0]], self.rule[1], roles.ROLE)]
        self._replace("AD_TableValRule", "AD_Table_ID, Code, AD_Role_ID", rows, 1)


def make_drafts(erp: Erp) -> None:
    agent = f"{erp.dbname}_all"
    erp.run(
        f"""SELECT ai_gateway.create_agent(%s, '102', ad_user => '102',
                tables => '{{*}}', {roles.LIMITS});
            SELECT ai_gateway.grant_draft(%s, 'C_Order');
            SET SESSION AUTHORIZATION {agent}""",
        *(agent, agent),
    )
    for org, partner, rep, product, quantity in [
        (111, 1001, 103, 1005, 5),
        (111, 1002, 104, 1001, 1),
        (121, 1002, 103, 1002, 3),
        (121, 1001, 104, 1005, 4),
    ]:
        line = {"M_Product_ID": product, "QtyOrdered": quantity, "PriceActual": 2000}
        order = {"AD_Org_ID": org, "C_BPartner_ID": partner, "SalesRep_ID": rep}
        document = json.dumps(order | {"IsSOTrx": "Y", "lines": [line]})
        result = erp.value("SELECT ai_gateway.ai_draft('C_Order', %s)", document)
        require("draft_id" in result, result)
    erp.run("RESET SESSION AUTHORIZATION")


def records_of(erp: Erp, draft_id: int) -> dict[str, dict]:
    """The order and the line that the import would make, by table."""
    common = {"ad_client_id": 10, "c_order_id": UNUSED_ID, "createdby": 102}
    order = common | {"docstatus": "DR"}
    line = {"c_orderline_id": UNUSED_ID}
    sql = "SELECT reading FROM ai_gateway.draft WHERE draft_id = %s"
    for entry in erp.value(sql, draft_id):
        (line if entry.get("line") else order)[entry["field"].lower()] = entry["value"]
    order["c_doctypetarget_id"] = order.get("c_doctype_id")
    return {"c_order": order, "c_orderline": order | line}


def copy_would_have(erp: Erp, table: str, record: dict) -> bool | None:
    """None if the table cannot be read at all."""
    sql = "SELECT readable, condition FROM oracle.subject WHERE name = %s"
    readable, condition = erp.rows(sql, table)[0]
    if not readable:
        return None
    return erp.value(
        f"""SELECT ({condition.replace("%", "%%")}) IS TRUE
              FROM jsonb_populate_record(NULL::{table}, %s) {table}""",
        json.dumps(record),
    )


def hidden_names(erp: Erp, line: dict) -> list[str]:
    return [
        name
        for table in ("c_bpartner", "m_product")
        for name in erp.column(
            f"""SELECT Name FROM {table} WHERE {table}_id = %s
                EXCEPT SELECT c.Name FROM copy.{table} c, oracle.subject s
                        WHERE s.name = %s AND s.readable""",
            *(line[f"{table}_id"], table),
        )
    ]


def read(gateway: Gateway, person: Person, ids: list[int]) -> tuple[dict, dict]:
    """The inbox, and the pages that are found."""
    token, pages = person.browsers()[0], {}
    for draft_id in ids:
        with contextlib.suppress(psycopg2.errors.NoDataFound):
            sql = "SELECT ai_gateway.portal_draft(%s, %s)"
            pages[draft_id] = steady(gateway.value(sql, token, str(draft_id)))
    return steady(gateway.value("SELECT ai_gateway.portal_drafts(%s)", token)), pages


def check_approver(
    erp: Erp, copy: Copy, rng: random.Random, rule: tuple[str, str]
) -> list[str]:
    """Returns what became of each draft."""
    person = Approver(erp, rng, rule)
    copy.build()
    ids = erp.column("SELECT draft_id FROM ai_gateway.draft ORDER BY 1")
    with contextlib.closing(Gateway(person)) as gateway:
        inbox, pages = read(gateway, person, ids)
        erp.run("CALL oracle.tamper(%s, %s)", TAMPERED, rng.random())
        after = read(gateway, person, ids)
    erp.run("CALL oracle.restore(%s)", TAMPERED)
    require(after == (inbox, pages), f"leak: before {inbox, pages}\nafter {after}")
    listed = {heading["draft_id"]: heading for heading in inbox["pending"]}
    require(set(listed) == set(pages), f"{list(pages)} have pages; the inbox: {inbox}")

    outcomes = []
    for draft_id in ids:
        records = records_of(erp, draft_id)
        order, line = (copy_would_have(erp, *each) for each in records.items())
        is_visible = order and line is not False
        if draft_id in pages:
            shown = str([listed[draft_id], pages[draft_id]])
            require(is_visible, f"leak: the copy would lack {shown}")
            names = hidden_names(erp, records["c_orderline"])
            require(not any(n in shown for n in names), f"leak: {names} in {shown}")
            outcomes.append("shown in part" if names else "shown")
        else:
            require(not is_visible or inbox["unjudged"], f"missing: {records}")
            outcomes.append("not judged" if is_visible else "hidden")
    return outcomes


def check(seed: int, approvers: int) -> str:
    outcomes = collections.Counter()
    with scratch_erp("prices.sql", PRICE_TABLES) as erp:
        roles.install(erp)
        erp.run("CALL oracle.save(%s)", TAMPERED)
        make_drafts(erp)
        copy = Copy(erp)
        for number in range(approvers):
            rng = random.Random(f"{seed} drafts {number}")
            rule = VALIDATIONS[number % len(VALIDATIONS)]
            outcomes.update(check_approver(erp, copy, rng, rule))
    require(outcomes["shown"] and outcomes["hidden"], f"too few cases: {outcomes}")
    return ", ".join(f"{count} {name}" for name, count in sorted(outcomes.items()))
