"""A caller who is a person, and shares a portal's connection with colleagues.

The colleagues hold the same role, and one of them makes each call just before
the person does.  Nothing that the gateway keeps from that may show.
"""

from roles import LIMITS, ROLE, Caller

STAFF = {10: [102, 103, 104], 20: [201, 202]}


class Person(Caller):
    def let_in(self, tables, orgs):
        self.erp.run(
            f"""SELECT ai_gateway.drop_agent(name) FROM ai_gateway.agent WHERE admitted;
                SELECT ai_gateway.create_portal(%s);
                SELECT ai_gateway.admit_role(%s, 'staff', %s, %s, {LIMITS})""",
            *(self.login, str(ROLE), tables, orgs),
        )

    def substitutes(self):
        """This assigns the role anew, which ends every sign-in."""
        super().substitutes()
        self.erp.run(
            """INSERT INTO AD_User_Roles (AD_Client_ID, AD_User_ID, AD_Role_ID)
               SELECT %s, unnest(%s), %s""",
            *(self.client, self._others(), ROLE),
        )
        self.sign_in()

    def sign_in(self):
        self.token = self._token_of(self.user)
        self.colleagues = [self._token_of(user) for user in self._others()]

    def browsers(self):
        """Console tokens: the person's, and a colleague's."""
        users = self.user, self._others()[0]
        return [self._token_of(user, "console", "console") for user in users]

    def _others(self):
        return [user for user in STAFF[self.client] if user != self.user]

    def _token_of(self, user, kind="client", purpose="personal"):
        return self.erp.value(
            """SET LOCAL search_path = ai_gateway_internal, adempiere;
               SELECT issue_token(start_sign_in(%s, %s, 'oracle', '1 day'),
                                  %s, '1 day')""",
            *(user, kind, purpose),
        )
