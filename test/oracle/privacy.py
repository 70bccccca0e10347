"""Callers who get pseudonyms or masks in place of personal data.

The copy computes the pseudonyms in plain SQL and holds no personal value, so an
answer that equals the copy's owes nothing else to those values.  The queries' constants
are real names and addresses: each is a guess.
"""

from people import Person
from roles import Caller


class Private(Caller):
    def __init__(self, erp, rng):
        super().__init__(erp, rng)
        self.kinds.append(self.personal_data)
        self._choose("pseudonyms")

    def personal_data(self):
        self._choose(self.rng.choice(["masked", "masked", "shown"]))

    def _choose(self, choice):
        self.erp.run(
            """SELECT ai_gateway.alter_agent(name, personal_data => %s)
               FROM ai_gateway.agent WHERE name = %s;
               UPDATE oracle.caller SET personal_data = %s, secret = (
                   SELECT secret FROM ai_gateway.pseudonym_key
                   JOIN ai_gateway.agent USING (agent_id) WHERE name = %s)""",
            *(choice, "staff" if self.token else self.login) * 2,
        )


class PrivatePerson(Private, Person):
    pass
