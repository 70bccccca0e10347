"""Checks of the dictionary tools: all of them on all of the dictionary."""

import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import scenarios
from database import parse_json, quote
from main_table import main_table
from reference import Reference
from tap import require

NODE_MODULES = Path(__file__).resolve().parents[1] / "node_modules"
EDM = "{http://docs.oasis-open.org/odata/ns/edm}"

MISSING_VARIABLE = re.compile(r"the context variable @.*@ has no value")

# What the stock charts must show, as series, category and value.
OPPORTUNITIES = """C_Opportunity o JOIN C_SalesStage s USING (C_SalesStage_ID)
    JOIN C_Campaign c USING (C_Campaign_ID)
    WHERE o.SalesRep_ID = %(user)s AND o.IsActive = 'Y' AND s.IsClosed = 'N'"""
CHARTS = {
    "My Sales Pipeline": f"""
        SELECT 'Total', s.Value || '. ' || s.Name, sum(OpportunityAmt)
        FROM {OPPORTUNITIES} GROUP BY 2
        UNION ALL
        SELECT 'Expected', s.Value || '. ' || s.Name,
               sum(OpportunityAmt * o.Probability / 100)
        FROM {OPPORTUNITIES} GROUP BY 2""",
    "My Opportunities by Campaign": f"""
        SELECT 'Opportunity', c.Name, sum(OpportunityAmt)
        FROM {OPPORTUNITIES} GROUP BY 2""",
    "Sales YTD": """
        SELECT 'Current', to_char(DateOrdered, 'YYYY-MM-01'), sum(GrandTotal)
        FROM C_Order WHERE IsSOTrx = 'Y' AND DocStatus IN ('CO', 'CL')
          AND DateOrdered >= date_trunc('month', now()) - interval '12 months'
          AND DateOrdered < date_trunc('month', now()) + interval '1 month'
        GROUP BY 2""",
    "My Open Requests": """
        SELECT l.Value || ' ' || l.Name, t.Name, count(*)
        FROM R_Request r JOIN R_RequestType t USING (R_RequestType_ID)
        JOIN R_Status s USING (R_Status_ID)
        JOIN AD_Ref_List l ON l.AD_Reference_ID = 154 AND l.Value = r.Priority
        WHERE r.SalesRep_ID = %(user)s AND r.IsActive = 'Y' AND s.IsOpen = 'Y'
        GROUP BY 1, 2""",
}

EXCLUDED_TABLES = ("C_PaymentTerm", "C_Campaign", "C_OrderTax")

# What the narrowed role may not see: a marker, and the edit that plants it.
MARKERS = {
    "zzexcluded": "C_PaymentTerm SET Name = %s || C_PaymentTerm_ID",
    "zzcampaign": "C_Campaign SET Name = %s || C_Campaign_ID",
    "zzpartner": """C_BPartner SET Name = %s
        WHERE C_BPartner_ID IN (SELECT Record_ID FROM AD_Record_Access)""",
    "zzprivate": """M_Product SET Name = %s, AD_Client_ID = p.AD_Client_ID
        FROM AD_Private_Access p WHERE M_Product_ID = p.Record_ID""",
    "zzproduct": "M_Product SET Name = %s WHERE AD_Client_ID = 999999",
    "zzuser": "AD_User SET Name = %s WHERE AD_Client_ID = 999999",
    "zzline": "C_OrderLine SET Description = %s WHERE AD_Client_ID = 999999",
    "zzmasked": "M_Product SET Help = %s",
    "918273645": "C_BPartner SET SO_CreditLimit = %s",
}
MARKED_TABLES = "C_Order C_OrderLine C_Invoice C_BPartner M_Product AD_User".split()
MARKED_WINDOWS = {
    "Sales Order": "C_Order",
    "Business Partner": "C_BPartner",
    "Product": "M_Product",
}


def validate(document, *command):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
        file.write(document)
        file.flush()
        run = subprocess.run([*command, file.name], capture_output=True, text=True)
    require(run.returncode == 0, (run.stdout + run.stderr)[:3000])


def add_row(copy, table, **values):
    """Inserts a row of the role's client, with fillers in the required columns."""
    fillers = {"numeric": 0, "timestamp without time zone": "now"}
    row = {
        name: fillers.get(type, "N")
        for name, type in copy.rows(
            """SELECT attname, format_type(atttypid, -1) FROM pg_attribute
               WHERE attrelid = %s::regclass AND attnum > 0
                 AND attnotnull AND NOT atthasdef""",
            table,
        )
    }
    key = f"{table.lower()}_id"
    row[key] = copy.value(f"SELECT greatest(max({key}), 2e6) + 1 FROM {table}")
    row.update(ad_client_id=scenarios.client_id(copy), isactive="Y")
    row.update({name.lower(): value for name, value in values.items()})
    copy.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES %s", tuple(row.values()))
    return row[key]


def add_chart_rows(copy, user):
    """Gives each chart some points, and some rows that it must leave out."""
    for n, is_open in enumerate("YYN", 1):
        named = dict(Value=f"chart{n}", Name=f"Charted {n}")
        closed = "N" if is_open == "Y" else "Y"
        stage = add_row(copy, "C_SalesStage", IsClosed=closed, **named)
        campaign = add_row(copy, "C_Campaign", **named)
        status = add_row(copy, "R_Status", IsOpen=is_open, **named)
        kind = add_row(copy, "R_RequestType", Name=named["Name"])
        for m, owner in enumerate((user, user, user, 100), 1):
            own = dict(SalesRep_ID=owner, DocumentNo=f"chart{n}{m}")
            add_row(
                copy,
                "C_Opportunity",
                C_SalesStage_ID=stage,
                C_Campaign_ID=campaign,
                OpportunityAmt=125 * n + m,
                Probability=10 * m,
                **own,
            )
            add_row(
                copy,
                "R_Request",
                R_Status_ID=status,
                R_RequestType_ID=kind,
                Priority="35"[m % 2],
                **own,
            )
    # From next month, which is too late, to 13 months ago, which is too early.
    copy.run(
        """UPDATE C_Order o SET DateOrdered = date_trunc('month', now())
             - interval '1 month' * (ARRAY[-1, 0, 0, 12, 13])[mod(n, 5) + 1]
           FROM (SELECT C_Order_ID, row_number() OVER (ORDER BY C_Order_ID) AS n
                 FROM C_Order WHERE IsSOTrx = 'Y') numbered
           WHERE numbered.C_Order_ID = o.C_Order_ID"""
    )


def add_stand_in(copy, view):
    """An empty view with the dictionary's columns."""
    columns = copy.rows(
        """SET LOCAL search_path = ai_gateway_internal, adempiere;
           SELECT lower(ColumnName), type_name(AD_Reference_ID)
           FROM AD_Column JOIN AD_Table USING (AD_Table_ID)
           WHERE TableName = %s AND ColumnSQL IS NULL ORDER BY AD_Column_ID""",
        view,
    )
    types = dict.fromkeys(("id", "integer", "amount", "number"), "numeric")
    types.update(date="timestamp", datetime="timestamp")
    listed = (f"NULL::{types.get(t, 'text')} AS {quote(name)}" for name, t in columns)
    copy.run(f"CREATE VIEW {view} AS SELECT {', '.join(listed)} WHERE false")


class Tools:
    def __init__(self, copy, agent):
        self.db = copy
        self.agent = agent
        self.reference = Reference(copy, agent)
        self.tables = [t["name"] for t in self.listed("list_tables", "tables")]
        self.windows = self.listed("search_windows", "windows")
        self.reports = self.listed("list_reports", "reports")

    def text(self, tool, **arguments):
        named = ", ".join(f"{name} => %s" for name in arguments)
        return self.agent.value(f"SELECT ai_{tool}({named})::text", *arguments.values())

    def call(self, tool, **arguments):
        result = parse_json(self.text(tool, **arguments))
        if result["status"] != "Success":
            require(False, f"ai_{tool} {arguments}\n{result}")
        return result

    def paged(self, tool, field, **arguments):
        entries = []
        skip = 0
        while skip is not None:
            page = self.call(tool, skip=skip, **arguments)
            entries += page[field]
            skip = page.get("next_skip")
        return entries

    def listed(self, tool, field):
        return self.paged(tool, field, top=200)

    def all_listed(self):
        readable = self.db.column("SELECT TableName FROM AD_Table WHERE IsActive = 'Y'")
        for table in set(readable) - set(self.tables):
            result = self.agent.ask(f"SELECT FROM {table} LIMIT 0")
            require(result["status"] != "Success", f"{table} is not listed")
        require(self.windows and self.reports, "no windows, or no reports")
        return f"{len(self.tables)}, {len(self.windows)} and {len(self.reports)}"

    def require_targets(self, columns):
        targets = {c["foreign_table"] for c in columns if "foreign_table" in c}
        unknown = targets.difference(self.tables)
        require(not unknown, f"there are no tables {unknown}")

    def table(self, table):
        brief = self.paged("describe_table", "columns", table_name=table)
        full = self.paged("describe_table", "columns", table_name=table, detail="full")
        names = [column["name"] for column in brief]
        require(names == [column["name"] for column in full], "the details differ")
        require(names and len(set(names)) == len(names), f"columns {names}")
        stored = {c["name"].lower() for c in brief if not c.get("virtual")}
        require(stored <= set(self.db.columns(table)), f"columns {names}")
        self.require_targets(brief + full)

    def brief_size(self):
        size = len(self.text("describe_table", table_name="C_Order").encode())
        require(1000 < size <= 6000, f"{size} bytes")
        return f"{size} bytes"

    def window(self, window):
        name = str(window["id"])
        tabs = self.call("describe_window", window_name=name)["tabs"]
        self.require_targets(tabs[0]["fields"])
        for tab in tabs[1:]:
            result = self.call("describe_window", window_name=name, tab=tab["name"])
            chosen = [t for t in result["tabs"] if "fields" in t]
            require([t["name"] for t in chosen] == [tab["name"]], f"{tab}\n{chosen}")
            self.require_targets(chosen[0]["fields"])

    def record(self, window):
        """Shows the first record that the window's filter lets through."""
        table = window["table"]
        by_id = f"{table.lower()}_id" in self.db.columns(table)
        key = f"{table}_ID" if by_id else f"{table}_UU"
        if key.lower() not in self.db.columns(table):
            return "no key"
        condition = window.get("filter", "true")
        sql = f"SELECT {key} FROM {table} WHERE {key} IS NOT NULL"
        if "@" not in condition:
            sql += f" AND ({condition})"
        found = self.agent.ask(f"{sql} ORDER BY 1 LIMIT 20")
        require(found["status"] == "Success", f"{sql}\n{found}")

        for (value,) in found["rows"]:
            record = {"record_id" if by_id else "record_uu": value}
            result = parse_json(
                self.text("record_context", window_name=str(window["id"]), **record)
            )
            if "@" in condition and result.get("error", {}).get("code") == "P0002":
                continue
            require(result["status"] == "Success", f"{record}\n{result}")
            require(result["fields"], f"{record}\n{result}")
            faults = [tab for tab in result["child_tabs"] if "error" in tab]
            for tab in faults:
                require(MISSING_VARIABLE.match(tab["error"]), f"{record}\n{tab}")
            return "; ".join(["shown", *(tab["error"] for tab in faults)])
        return "no record"

    def chart(self, name):
        given = [
            [series["name"], *point]
            for series in self.call("chart_context", chart=name)["series"]
            for point in series["points"]
        ]
        expected = self.reference.answer(CHARTS[name] % {"user": self.agent.user_id})[1]
        require(len(expected) > 1, f"only the points {expected}")
        require(sorted(given) == sorted(expected), f"{given}\nexpected {expected}")

    def report_arguments(self, report):
        samples = {"date": "2003-01-01", "Y/N": "Y"}
        samples["datetime"] = samples["date"]
        parameters = {
            p["name"]: next(iter(p.get("values", [samples.get(p["type"], "101")])))
            for p in report["parameters"]
            if p.get("mandatory") and "default" not in p
        }
        return dict(report=str(report["id"]), parameters=json.dumps(parameters))

    def report(self, report):
        result = self.call("run_report", **self.report_arguments(report))
        return f"{result['row_count']} rows"

    def json_export(self):
        text = self.text("model_metadata")
        size = len(gzip.compress(text.encode(), 6))
        require(size < 2e6, f"{size} bytes")
        require(set(json.loads(text)["tables"]) == set(self.tables), "other tables")
        return f"gzips to {size} bytes"

    def edmx_export(self):
        document = self.call("model_metadata", format="edmx")["document"]
        schema = NODE_MODULES / "odata-csdl/schemas/edmx.xsd"
        validate(document, "xmllint", "--noout", "--nonet", "--schema", schema)

        root = ElementTree.fromstring(document)
        types = {t.get("Name"): t for t in root.iter(EDM + "EntityType")}
        sets = {s.get("Name") for s in root.iter(EDM + "EntitySet")}
        links = list(root.iter(EDM + "NavigationProperty"))
        require(links, "there is no navigation")
        for link in links:
            target = re.search(r"iDempiere\.(\w+)", link.get("Type"))[1]
            require(target in types, f"{link.attrib} leads nowhere")
            for constraint in link:
                path = f"{EDM}Property[@Name='{constraint.get('ReferencedProperty')}']"
                require(types[target].find(path) is not None, f"{constraint.attrib}")
        for binding in root.iter(EDM + "NavigationPropertyBinding"):
            require(binding.get("Target") in sets, f"{binding.attrib} leads nowhere")
        return f"{len(types)} types, {len(links)} links"

    def openapi_export(self):
        document = self.call("model_metadata", format="openapi")["document"]
        require(set(document["components"]["schemas"]) == set(self.tables), "tables")
        validate(json.dumps(document), NODE_MODULES / ".bin/validate-api")

    def search(self, questions, targets):
        hits = []
        for question, target in zip(questions, targets):
            found = self.call("list_tables", search=question["question"], top=5)
            hits.append(target in [table["name"] for table in found["tables"]])
        score = (
            f"{sum(hits)} of {len(hits)};"
            f" odd lines {sum(hits[::2])}, even lines {sum(hits[1::2])}"
        )
        require(sum(hits) >= 0.85 * len(hits), score)
        return score

    def joins_run(self):
        """Each join that the search gives is a condition that a query can use."""
        for words in "unpaid invoices by sales rep", "stock by warehouse":
            for join in self.call("list_tables", search=words)["joins"]:
                tables = ", ".join(re.findall(r"(\w+)\.", join))
                self.call("secure_query", sql=f"SELECT 1 FROM {tables} WHERE {join}")

    def in_spanish(self):
        first = self.call("list_tables", search="producto")["tables"][0]["name"]
        require(first == "M_Product", f"found {first}")

    def data_answers(self):
        """What the tools that give rows say of the marked tables."""
        screen = dict(window_no=1, session=self.call("open_session")["session"])
        for window, table in MARKED_WINDOWS.items():
            for id in self.db.column(
                f"""SELECT {table}_ID FROM {table}
                    ORDER BY {table}::text LIKE '%zzp%' DESC, 1 LIMIT 12"""
            ):
                record = dict(window_name=window, record_id=int(id))
                yield self.text("record_context", **record)
            self.call(
                "set_window_context", window_name=window, **screen, record_id=int(id)
            )
            yield self.text("window_context", **screen)
        for table in MARKED_TABLES:
            yield self.text("search_records", table_name=table, top=200)
        for column in ("C_BPartner_ID", "SalesRep_ID", "C_OrderLine"):
            yield self.text("search_records", table_name="C_Order", expand=column)
        for chart in CHARTS:
            yield self.text("chart_context", chart=chart)
        for report in self.reports:
            yield self.text("run_report", **self.report_arguments(report))

    def model_answers(self):
        """What the tools say of the dictionary, unless asked for a hidden name."""
        yield json.dumps([self.tables, self.windows, self.reports], default=str)
        for words in ("payment term", "campaign", "order tax"):
            yield self.text("list_tables", search=words)
            yield self.text("search_windows", search=words)
        for table in MARKED_TABLES:
            for detail in ("brief", "full"):
                yield self.text(
                    "describe_table", table_name=table, detail=detail, top=200
                )
        for window in MARKED_WINDOWS:
            yield self.text("describe_window", window_name=window)
        for format in ("json", "edmx", "openapi"):
            yield self.text("model_metadata", format=format, include_tables=["C_*"])
        yield self.text("chart_context")

    def shows_none(self, answers):
        hidden = [*MARKERS, *(rf"\b{table}\b" for table in EXCLUDED_TABLES)]
        for answer in answers():
            if found := re.search("|".join(hidden), answer):
                require(False, answer[max(found.start() - 300, 0) : found.end() + 100])

    def shows_all(self):
        answers = "".join(self.data_answers())
        unseen = [marker for marker in MARKERS if marker not in answers]
        require(not unseen, f"no answer has {unseen}")

    def refuses(self, table):
        for tool in ("describe_table", "search_records"):
            result = parse_json(self.text(tool, table_name=table))
            require(result["status"] == "PermissionDenied", f"{tool}\n{result}")


def test_narrowed_role(tap, copy, agent):
    scenarios.narrow_role(copy, agent)
    for table in EXCLUDED_TABLES:
        scenarios.exclude_table(copy, table)
    for marker, edit in MARKERS.items():
        copy.run(f"UPDATE {edit}", marker)

    tap.prefix = "tools, narrowed role: "
    tools = Tools(copy, agent)
    tap.check("no hidden row or value", tools.shows_none, tools.data_answers)
    tap.check("no hidden table", tools.shows_none, tools.model_answers)
    for table in EXCLUDED_TABLES:
        tap.check(f"refuses {table}", tools.refuses, table)

    scenarios.stock_role(copy)
    copy.run("DELETE FROM AD_Private_Access")
    for table in MARKED_TABLES:
        copy.run(
            f"UPDATE {table} SET AD_Client_ID = %s WHERE AD_Client_ID = 999999",
            scenarios.client_id(copy),
        )
    tap.check("without the rules, the same calls show it all", tools.shows_all)


def test_tools(tap, copy, questions):
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    agent = copy.create_agent()
    add_chart_rows(copy, agent.user_id)

    dictionary = copy.column("SELECT TableName FROM AD_Table")
    questions = [question for question in questions if "question" in question]
    targets = [main_table(question["sql"], dictionary) for question in questions]
    for target in set(filter(None, targets)):
        if not copy.kind(target):
            add_stand_in(copy, target)

    tap.prefix = "tools: "
    tools = Tools(copy, agent)
    if questions:
        tap.check("main table in the first five", tools.search, questions, targets)
    else:
        tap.skip("table search", "no questions in words were given")
    tap.check("the joins of a search", tools.joins_run)
    if copy.value("SELECT 1 FROM AD_Table_Trl WHERE Name = 'Producto'"):
        tap.check("a search in Spanish, without a session", tools.in_spanish)
    else:
        tap.skip("a search in Spanish", "es_MX is not installed")
    tap.check("tables, windows and reports", tools.all_listed)
    tap.check("C_Order in brief", tools.brief_size)
    for chart in CHARTS:
        tap.check(f"chart {chart}", tools.chart, chart)
    for report in tools.reports:
        tap.check(f"report {report['name']}", tools.report, report)
    tap.check("JSON export", tools.json_export)
    tap.check("EDMX export", tools.edmx_export)
    tap.check("OpenAPI export", tools.openapi_export)
    for table in tools.tables:
        tap.check(f"table {table}", tools.table, table)
    for window in tools.windows:
        tap.check(f"window {window['name']}", tools.window, window)
        tap.check(f"record of {window['name']}", tools.record, window)
    test_narrowed_role(tap, copy, agent)
