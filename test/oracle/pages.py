"""An answer's page has what the person may see now, whatever they saw at first.

This makes the console's two calls: portal_answer(), and then the tool.
"""

import contextlib
import json
import random

import psycopg2
from answers import Gateway
from people import Person
from queries import Generator
from tap import require

QUERIES = 40
RULE_CHANGES = 2


def find_question(gateway, token, audit_id):
    try:
        sql = "SELECT ai_gateway.portal_answer(%s, %s)::text"
        return json.loads(gateway.value(sql, token, audit_id))
    except psycopg2.errors.NoDataFound:
        return None


def read_again(properties, seed):
    rng = random.Random(seed)
    person = Person(properties.erp, rng)
    generator = Generator(properties.copy, rng, traps=0)
    properties.copy.build()
    with contextlib.closing(Gateway(person)) as gateway:
        pages = {}
        for _ in range(QUERIES):
            call = generator.query().call(rng.getrandbits(32), properties.copy)
            if gateway.ask(call)[0].status == "Success":
                pages[gateway.audit_id] = call
        require(pages, "no query was answered")

        for change in rng.sample(person.kinds, RULE_CHANGES):
            change()
            properties.copy.build()
            own, colleagues = person.browsers()
            for audit_id, call in pages.items():
                question = find_question(gateway, own, audit_id)
                text = gateway.value(
                    "SELECT ai_gateway.ai_call_tool(%s, %s, signature => %s)::text",
                    *(question["tool"], question["arguments"], own),
                )
                properties.judge(call, *gateway.read(call, text))
        found = find_question(gateway, colleagues, audit_id)
        require(found is None, f"a colleague found {found}")
