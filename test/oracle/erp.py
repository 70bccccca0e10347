"""A scratch database with the sample ERP, the extension and the oracle's SQL."""

import collections
import contextlib
import dataclasses
import functools
import os
import pathlib
import re
import subprocess

import psycopg2

HERE = pathlib.Path(__file__).resolve().parent

# Tables whose hidden data may change without changing a rule.
BUSINESS = """ad_user c_allocationline c_bankaccount c_bpartner c_bpartner_location
    c_elementvalue c_invoice c_invoiceline c_invoicepayschedule c_location c_order
    c_orderline c_payment fact_acct m_product m_product_category m_product_trl""".split()
TABLES = BUSINESS + "ad_client ad_org c_bp_group c_currency c_doctype".split()
VIEWS = "ad_allusers_v c_invoice_v rv_bpartner rv_c_invoice_month rv_openitem".split()
CLOSED = "ad_changelog_v ad_password_history ad_pinstance_log t_aging".split()

KINDS = {"numeric": "number", "integer": "number", "uuid": "uuid"}
KINDS["timestamp without time zone"] = "time"


@dataclasses.dataclass(frozen=True, eq=False)
class Column:
    relation: str
    name: str
    id: int
    kind: str
    values: list[str]

    @functools.cached_property
    def weight(self) -> float:
        """Low if the column is alike in all rows."""
        return min(len(self.values), 4) + 0.2


class Connection:
    def __init__(self, dbname=None):
        self.connection = psycopg2.connect(dbname=dbname)
        self.connection.autocommit = True
        self.cursor = self.connection.cursor()

    def run(self, sql, *arguments):
        self.cursor.execute(sql, arguments or None)

    def rows(self, sql, *arguments):
        self.run(sql, *arguments)
        return self.cursor.fetchall()

    def column(self, sql, *arguments):
        return [row[0] for row in self.rows(sql, *arguments)]

    def value(self, sql, *arguments):
        return self.rows(sql, *arguments)[0][0]

    def close(self):
        self.connection.close()


class Erp(Connection):
    """A superuser's connection, and what the generators know of the sample."""

    def __init__(self, dbname, more_tables=()):
        super().__init__(dbname)
        self.dbname = dbname
        self.run("CREATE EXTENSION ai_gateway")
        for name in ("rules.sql", "copy.sql", "tamper.sql"):
            self.run((HERE / name).read_text())
        self.ids = dict(self.rows("SELECT name, id::int FROM oracle.relation"))
        self._find_figures()
        self.figure_tables_only = sorted({*self.figure_tables_only, *more_tables})
        self.run("CALL oracle.prepare(%s)", TABLES + VIEWS + self.figure_tables_only)

        self.columns = {name: self._columns(name) for name in TABLES + VIEWS + CLOSED}
        self.named = {
            (column.relation, column.name): column
            for columns in self.columns.values()
            for column in columns
        }
        self.bases = collections.defaultdict(list)
        for view, base in self.rows("TABLE oracle.reads ORDER BY 1, 2"):
            self.bases[view].append(base)

    def _find_figures(self):
        """The figure relations, but for those that need a table the sample lacks."""
        texts = dict(
            self.rows(
                "SELECT name, sql FROM ai_gateway_internal.figure_relation ORDER BY 1"
            )
        )
        source = re.compile(r"(?i)\b(?:FROM|JOIN)\s+(\w+)\b(?!\.)")
        reads = {name: source.findall(sql) for name, sql in texts.items()}

        def tables(name):
            """A table is told from a CTE by the capital in its name."""
            inner = [tables(read) for read in reads[name] if read in texts]
            own = {read.lower() for read in reads[name] if re.match("[A-Z].*_", read)}
            return own.union(*inner)

        self.figure_relations = {
            name: sql for name, sql in texts.items() if tables(name) <= set(self.ids)
        }
        self.figure_tables = sorted(set().union(*map(tables, self.figure_relations)))
        self.figure_tables_only = sorted(set(self.figure_tables) - set(TABLES))

    def find(self, relation, name):
        return self.named.get((relation, name))

    def distinct(self, schema, relation, name):
        return self.column(
            f"""SELECT DISTINCT {name}::text FROM {schema}.{relation}
                WHERE {name} IS NOT NULL ORDER BY 1"""
        )

    def _columns(self, relation):
        return [
            Column(
                relation,
                name,
                column_id,
                "text" if is_text else KINDS[type_name],
                self.distinct("adempiere", relation, name),
            )
            for name, column_id, type_name, is_text in self.rows(
                """SELECT name, id::int, type, is_text FROM oracle.attribute
                   WHERE relation = %s ORDER BY attnum""",
                relation,
            )
        ]


@contextlib.contextmanager
def scratch_erp(addition=None, more_tables=()):
    """Logins whose names start with the database's are dropped along with it.

    "addition" is a file of the sample that makes "more_tables".
    """
    dbname = f"oracle_{os.getpid()}"
    server = Connection("postgres")
    server.run(f"CREATE DATABASE {dbname}")
    try:
        for setting in ("synchronous_commit", "jit"):
            server.run(f"ALTER DATABASE {dbname} SET {setting} = off")
        for name in filter(None, ["load.sql", addition]):
            load = HERE.parent / "sample" / name
            subprocess.run(
                ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", dbname, "-f", load],
                check=True,
                stdout=subprocess.DEVNULL,
            )
        yield Erp(dbname, more_tables)
    finally:
        server.run(f"DROP DATABASE {dbname} WITH (FORCE)")
        for login in server.column(
            "SELECT rolname FROM pg_roles WHERE starts_with(rolname, %s)", dbname + "_"
        ):
            server.run(f"DROP ROLE {login}")
