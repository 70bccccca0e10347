"""The right answers, worked out without the gateway.

A second schema holds the ERP as the agent should see it: tables without their
hidden rows and with masked columns blanked, and the ERP's views defined over
those.  Relations are built when a query first names them.

Modelled: client and orgs, record access, private records, translations,
column access, buttons, secrets, and validation rules without variables.
scenarios.py removes the role's other rules from the copy.
"""

import re

import stock
from database import ROLE, quote

SCHEMA = "visible"
REDACTED = "[REDACTED]"
TEXT_TYPES = ("text", "character varying", "bpchar")


def id_list(ids):
    return f"'{{{','.join(str(int(id)) for id in ids)}}}'::numeric[]"


class Reference:
    def __init__(self, copy, agent):
        self.db = copy
        self.user = agent.user_id
        self.built = set()
        self.role, self.client, all_orgs, personal, tree = copy.rows(
            """SELECT AD_Role_ID, AD_Client_ID, IsAccessAllOrgs, IsPersonalAccess,
                      AD_Tree_Org_ID
               FROM AD_Role WHERE Name = %s""",
            ROLE,
        )[0]
        self.orgs = None if all_orgs == "Y" else [0, *self._listed_orgs(tree)]
        self.sees_private = personal == "Y"
        self.relations = set(
            copy.column(
                """SELECT relname FROM pg_class
                   WHERE relnamespace = %s::regnamespace
                     AND relkind IN ('r', 'p', 'v')""",
                copy.erp,
            )
        )
        self.table_ids = dict(
            copy.rows("SELECT lower(TableName), AD_Table_ID FROM AD_Table")
        )
        self.withheld = self._withheld_columns()
        self.record_rules = self._record_rules()
        copy.run(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE; CREATE SCHEMA {SCHEMA}")
        self._clone_functions()

    def answer(self, sql):
        """The column names, and the rows as to_json writes them."""
        for word in set(re.findall(r"\w+", sql.lower())) & self.relations:
            self._build(word)
        sql = re.sub(rf"(?i)\b{self.db.erp}\.", f"{SCHEMA}.", sql)
        self._run(f"SELECT * FROM ({sql}\n) q LIMIT 0")
        names = [column.name for column in self.db.cursor.description]
        aliases = ", ".join(f"c{n}" for n in range(len(names)))
        self._run(f"SELECT to_json(q) FROM ({sql}\n) q({aliases})")
        return names, [list(row.values()) for row, in self.db.cursor]

    def delete_hidden(self, name):
        """Takes the hidden rows out of the ERP's own table."""
        where = " AND ".join(self._conditions(name, self.db.columns(name)))
        self.db.run(f"DELETE FROM {quote(name)} WHERE ({where}) IS NOT TRUE")

    def _run(self, sql):
        self.db.run(f"SET LOCAL search_path = {SCHEMA}, {self.db.erp}; {sql}")

    def _listed_orgs(self, tree):
        return self.db.column(
            """WITH RECURSIVE listed AS (
                 SELECT AD_Org_ID FROM AD_Role_OrgAccess
                 WHERE AD_Role_ID = %s AND AD_Client_ID = %s AND IsActive = 'Y'
                 UNION
                 SELECT child.AD_Org_ID
                 FROM listed
                 JOIN AD_Org parent USING (AD_Org_ID)
                 JOIN AD_TreeNode node ON node.Parent_ID = parent.AD_Org_ID
                 JOIN AD_Org child ON child.AD_Org_ID = node.Node_ID
                 WHERE parent.IsSummary = 'Y' AND node.AD_Tree_ID = %s
                   AND node.IsActive = 'Y' AND child.IsActive = 'Y')
               SELECT * FROM listed""",
            self.role,
            self.client,
            tree,
        )

    def _withheld_columns(self):
        """The (table, column) pairs that the dictionary or the role hides."""
        has_info = "ad_infowindow_id" in self.db.columns("AD_Column")
        return set(
            self.db.rows(
                f"""SELECT lower(t.TableName), lower(c.ColumnName)
                FROM AD_Column c JOIN AD_Table t USING (AD_Table_ID)
                WHERE c.IsSecure = 'Y' OR c.IsEncrypted = 'Y'
                   OR c.AD_Column_ID IN (
                      SELECT AD_Column_ID FROM AD_Column_Access
                      WHERE AD_Role_ID = {self.role} AND IsActive = 'Y'
                        AND IsExclude = 'Y' AND IsReadOnly = 'N')
                   OR c.AD_Reference_ID = 28 AND coalesce(
                      c.AD_Process_ID NOT IN (
                        SELECT AD_Process_ID FROM AD_Process_Access
                        WHERE AD_Role_ID = {self.role} AND IsActive = 'Y'),
                      {"c.AD_InfoWindow_ID" if has_info else "NULL"} NOT IN (
                        SELECT AD_InfoWindow_ID FROM AD_InfoWindow_Access
                        WHERE AD_Role_ID = {self.role} AND IsActive = 'Y'))"""
            )
        )

    def _record_rules(self):
        return self.db.rows(
            """SELECT lower(t.TableName), a.IsExclude = 'Y',
                      a.IsDependentEntities = 'Y', array_agg(a.Record_ID)
               FROM AD_Record_Access a JOIN AD_Table t USING (AD_Table_ID)
               WHERE a.AD_Role_ID = %s AND a.IsActive = 'Y' GROUP BY 1, 2, 3""",
            self.role,
        )

    def _clone_functions(self):
        """The ERP's functions read the whole database, as they do for the agent."""
        for name, arguments, definition in self.db.rows(
            """SELECT quote_ident(proname), pg_get_function_identity_arguments(oid),
                      pg_get_functiondef(oid)
               FROM pg_proc
               WHERE pronamespace = %s::regnamespace AND prokind = 'f'""",
            self.db.erp,
        ):
            self.db.run(definition.replace(f" {self.db.erp}.", f" {SCHEMA}.", 1))
            self.db.run(
                f"""ALTER FUNCTION {SCHEMA}.{name}({arguments})
                    SET search_path = {self.db.erp}"""
            )

    def _select_list(self, name, columns):
        for column, type in columns.items():
            if stock.is_secret(name, column) or self._is_withheld(name, column):
                blank = f"'{REDACTED}'" if type in TEXT_TYPES else "NULL"
                yield f"{blank}::{type} AS {quote(column)}"
            else:
                yield quote(column)

    def _is_withheld(self, name, column):
        return not self.withheld.isdisjoint(
            {(name, column), (name.removesuffix("_trl"), column)}
        )

    def _conditions(self, name, columns):
        table_id = self.table_ids.get(name)

        yield "true"
        if "ad_client_id" in columns:
            yield f"ad_client_id IN (0, {self.client})"
        if "ad_org_id" in columns and self.orgs is not None:
            yield f"ad_org_id = ANY ({id_list(self.orgs)})"

        for table, exclude, dependent, ids in self.record_rules:
            if table == name or (dependent and f"{table}_id" in columns):
                listed = f"{table}_id = ANY ({id_list(ids)})"
                yield f"({listed}) IS NOT TRUE" if exclude else listed

        if f"{name}_id" in columns and table_id and not self.sees_private:
            yield f"""{name}_id NOT IN (
                SELECT Record_ID FROM {self.db.erp}.AD_Private_Access
                WHERE AD_Table_ID = {table_id} AND AD_User_ID <> {self.user}
                  AND IsActive = 'Y')"""

        if "ad_tablevalrule" in self.relations:
            yield from self.db.column(
                "SELECT '(' || Code || ')' FROM AD_TableValRule WHERE AD_Table_ID = %s",
                table_id,
            )

        base = name.removesuffix("_trl")
        if base != name and base in self.relations:
            self._build(base)
            key = self._primary_key(base)
            yield f"({key}) IN (SELECT {key} FROM {SCHEMA}.{base})"

    def _primary_key(self, table):
        return self.db.value(
            """SELECT string_agg(quote_ident(attname), ', ')
               FROM pg_constraint
               JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
               WHERE conrelid = %s::regclass AND contype = 'p'""",
            self.db.qualified(table),
        )

    def _build(self, name):
        if name in self.built:
            return
        columns = self.db.columns(name)
        target = f"{SCHEMA}.{quote(name)}"
        select = ", ".join(self._select_list(name, columns))
        where = " AND ".join(self._conditions(name, columns))

        if self.db.kind(name) == "v":
            for relation in self.db.sources(name):
                self._build(relation)
            self._run(
                f"""CREATE VIEW {target} AS SELECT {select}
                    FROM ({self.db.definition(name)}) {quote(name)} WHERE {where}"""
            )
        else:
            self.db.run(
                f"""CREATE UNLOGGED TABLE {target} AS
                    SELECT {select} FROM {self.db.qualified(name)} WHERE {where}"""
            )
            # GROUP BY a key lets a query select the table's other columns.
            if key := self._primary_key(name):
                self.db.run(f"ALTER TABLE {target} ADD PRIMARY KEY ({key})")
            self.db.run(f"ANALYZE {target} ({quote(next(iter(columns)))})")
        self.built.add(name)
