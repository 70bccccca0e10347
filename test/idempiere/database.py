"""A throwaway copy of an iDempiere database, and agents that log in to it."""

import contextlib
import decimal
import json
import secrets

import psycopg2
import psycopg2.errors
import psycopg2.extras

ROLE = "GardenWorld User"
MAX_ROWS = 1000


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def parse_json(text):
    """Keeps every digit, trailing zeros included."""
    return json.loads(text, parse_float=decimal.Decimal)


class Connection:
    def __init__(self, dbname, **options):
        self.connection = psycopg2.connect(
            dbname=dbname, client_encoding="UTF8", **options
        )
        self.connection.autocommit = True
        psycopg2.extras.register_default_json(self.connection, loads=parse_json)
        self.cursor = self.connection.cursor()

    def run(self, sql, *parameters):
        self.cursor.execute(sql, parameters or None)

    def rows(self, sql, *parameters):
        self.run(sql, *parameters)
        return self.cursor.fetchall()

    def column(self, sql, *parameters):
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql, *parameters):
        return next(iter(self.column(sql, *parameters)), None)

    def close(self):
        self.connection.close()


class Agent(Connection):
    def __init__(self, dbname, name, password, user_id):
        super().__init__(dbname, user=name, password=password)
        self.user_id = user_id

    def ask(self, sql, params=None):
        return self.value(
            "SELECT ai_secure_query(%s, %s, max_rows => %s)",
            sql,
            None if params is None else json.dumps(params),
            MAX_ROWS,
        )


class Copy(Connection):
    """The superuser's connection to a copy, with the ERP on its search path."""

    def __init__(self, name):
        super().__init__(name)
        self.name = name
        self.logins = []
        self.agents = []
        self.erp = self.value(
            """SELECT relnamespace::regnamespace::text FROM pg_class
               WHERE relname = 'ad_table' AND relkind = 'r'"""
        )
        self.run(f"SET search_path = {self.erp}; SET jit = off")
        self.run("SET synchronous_commit = off")
        # The suite's edits need not satisfy the ERP's foreign keys.
        self.run("SET session_replication_role = replica")

    def kind(self, relation):
        """pg_class.relkind, or None if the ERP has no such relation."""
        return self.value(
            "SELECT relkind FROM pg_class WHERE oid = to_regclass(%s)",
            self.qualified(relation),
        )

    def qualified(self, relation):
        return f"{self.erp}.{quote(relation.lower())}"

    def columns(self, relation):
        """Each column's type, by name and in the relation's order."""
        return dict(
            self.rows(
                """SELECT attname, format_type(atttypid, -1) FROM pg_attribute
                   WHERE attrelid = to_regclass(%s)
                     AND attnum > 0 AND NOT attisdropped
                   ORDER BY attnum""",
                self.qualified(relation),
            )
        )

    def definition(self, view):
        sql = self.value("SELECT pg_get_viewdef(%s::regclass)", self.qualified(view))
        return sql.rstrip(";")

    def sources(self, view):
        """The relations that a view names; none for a table."""
        return self.column(
            """SELECT DISTINCT c.relname
               FROM pg_rewrite r
               JOIN pg_depend d
                 ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
               JOIN pg_class c
                 ON d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid
               WHERE r.ev_class = to_regclass(%s) AND r.ev_type = '1'
                 AND c.oid <> r.ev_class""",
            self.qualified(view),
        )

    def create_agent(self, role=ROLE, tables="{*}"):
        name = f"{self.name}_{len(self.logins) + 1}"
        self.logins.append(name)
        created = self.value(
            """SELECT ai_gateway.create_agent(%s, %s, tables => %s,
                                              calls_per_minute => 100000,
                                              timeout => '5 minutes')""",
            name,
            role,
            tables,
        )
        agent = Agent(self.name, name, created["password"], created["ad_user_id"])
        self.agents.append(agent)
        return agent


@contextlib.contextmanager
def copy_of(source):
    """Yields a Copy; then drops it, with the roles that were made for it."""
    gateway_roles = r"SELECT rolname FROM pg_roles WHERE rolname LIKE 'ai\_gateway%'"
    name = f"aig_suite_{secrets.token_hex(4)}"

    with contextlib.closing(Connection("postgres")) as server:
        existing = set(server.column(gateway_roles))
        server.run(f"CREATE DATABASE {name} TEMPLATE {quote(source)}")
        copy = None
        try:
            copy = Copy(name)
            copy.run("SET ai_gateway.discard_audit = on")
            copy.run("DROP EXTENSION IF EXISTS ai_gateway CASCADE")
            yield copy
        finally:
            for connection in [*copy.agents, copy] if copy else []:
                connection.close()
            server.run(f"DROP DATABASE {name} WITH (FORCE)")
            for login in copy.logins if copy else []:
                server.run(f"DROP ROLE IF EXISTS {login}")
            for role in set(server.column(gateway_roles)) - existing:
                # Another database may have installed the extension meanwhile.
                with contextlib.suppress(psycopg2.errors.DependentObjectsStillExist):
                    server.run(f"DROP ROLE {quote(role)}")
