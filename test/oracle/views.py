"""A caller who is granted the views, with rules of their own, and none of the tables.

Only then is a row hidden merely because a view leaves it out.
"""

from erp import VIEWS
from roles import ROLE, VALIDATIONS, Caller


class ViewsOnly(Caller):
    def let_in(self, tables: list[str], orgs: str | None) -> None:
        self.erp.run("UPDATE oracle.caller SET tables = %s", VIEWS)
        super().let_in(VIEWS, orgs)

    def validations(self) -> None:
        rows = [
            (self.erp.ids[relation], code, ROLE)
            for relation, code in VALIDATIONS
            if relation in VIEWS
        ]
        self._replace("AD_TableValRule", "AD_Table_ID, Code, AD_Role_ID", rows)
