"""Checks of the configuration file, on the ERP's own roles, orgs and windows."""

import json

from database import ROLE
from tap import require

STORED = """SELECT name, role_ids, tables, orgs, ad_client_id, personal_data
            FROM ai_gateway.agent ORDER BY name"""


def export(copy):
    return copy.value("SELECT ai_gateway.export_config()")


def apply(copy, file):
    return copy.rows("SELECT * FROM ai_gateway.apply_config(%s, prune => true)", file)


def round_trip(copy):
    file, stored = export(copy), copy.rows(STORED)
    empty = {key: [] for key in json.loads(file)} | {"format": 1}
    apply(copy, json.dumps(empty))
    require(json.loads(export(copy)) == empty, "pruning left something")

    foretold = copy.rows("SELECT * FROM ai_gateway.diff_config(%s)", file)
    require(apply(copy, file) == foretold, "apply did not do what diff said")
    require(export(copy) == file, "the file is not the same")
    require(copy.rows(STORED) == stored, "the agents are not the same")
    require(apply(copy, file) == [], "a second apply changed something")


def test_configuration(tap, copy, _questions):
    tap.prefix = "configuration: "
    name = f"{copy.name}_bot"
    copy.logins.append(name)
    copy.run("CREATE EXTENSION ai_gateway")
    copy.run(
        """SET LOCAL search_path = ai_gateway;
           SELECT admit_role(%s, 'staff', personal_data => 'pseudonyms');
           SELECT alter_agent('staff', remove_tables => '{C_Payment}');
           SELECT grant_draft('staff', 'C_Order');
           SELECT grant_approval('staff', 'C_Order', 500, 'USD');
           SELECT create_agent(%s, %s, ad_user => 'GardenUser', orgs => '{0,11,12}',
                               tables => '{C_BPartner:Name,C_Order}');
           SELECT add_mask('*', 'EMail'), add_term('Kunde', 'C_BPartner');
           SELECT add_measure('ordered', 'Orders',
               'SELECT GrandTotal AS amount, DateOrdered AS day FROM C_Order')""",
        ROLE,
        name,
        ROLE,
    )
    tap.check("a round trip", round_trip, copy)
