"""The auditor's pages and report, over an audit that real calls have filled."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Database

AGENTS = 4
BATCH = 5000

# No two calls have the same text.  One in 50 is refused.
CALLS = """
SELECT count(ai_gateway.ai_secure_query(CASE
    WHEN n % 50 = 0 THEN 'DELETE FROM C_Order WHERE C_Order_ID = '
    WHEN n % 3 = 0 THEN 'SELECT DocumentNo FROM C_Order WHERE C_Order_ID = '
    WHEN n % 3 = 1 THEN 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = '
    ELSE 'SELECT p.Name FROM C_Invoice i JOIN C_BPartner p USING (C_BPartner_ID) WHERE C_Invoice_ID = ' END || n))
  FROM generate_series({first}, {last}) n"""

PAGES = [
    "/audit",
    "/audit?table=c_bpartner&outcome=answered",
    "/audit/calls",
    "/audit/calls?outcome=refused",
    "/audit/calls?table=NoSuchTable",
    "/audit/slowest",
    "/audit/people",
    "/audit/tables",
]


def build(calls: int) -> Database:
    db = Database("bench_audit", 0)
    subprocess.run(["createdb", db.name], check=True)
    db.load("../sample/load.sql")
    db.run("CREATE EXTENSION ai_gateway")
    db.run(
        f"""SELECT ai_gateway.create_agent('{db.agent}' || n, 'North Sales', tables => '{{*}}',
                                           calls_per_minute => 2000000000, timeout => '10 min')
              FROM generate_series(0, {AGENTS - 1}) n;
            SELECT ai_gateway.create_portal('{db.name}_portal');
            CREATE ROLE {db.name}_auditor LOGIN IN ROLE ai_gateway_auditor"""
    )
    for batch, first in enumerate(range(0, calls, BATCH)):
        statement = CALLS.format(first=first, last=min(first + BATCH, calls) - 1)
        db.run(statement, f"{db.agent}{batch % AGENTS}")
    db.run("SELECT ai_gateway.verify_audit()")
    db.run("VACUUM ANALYZE")
    return db


def environment(db: Database, user: str) -> dict[str, str]:
    return {**os.environ, "PGDATABASE": db.name, "PGUSER": f"{db.name}_{user}"}


@contextmanager
def console(db: Database) -> Iterator[tuple[str, str]]:
    """The URL of a running console, and an auditor's cookie for it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = ["ai-gateway", "serve", "--port", str(port), "--public-url", url]
    server = subprocess.Popen(
        command, env=environment(db, "portal"), stderr=subprocess.PIPE
    )
    try:
        server.stderr.readline()  # it is listening
        made = db.run("SELECT ai_gateway.audit_link()", f"{db.name}_auditor")[0][0]
        code = made.rpartition("/")[2]
        sign_in = f"SELECT ai_gateway.portal_audit_sign_in('{code}')::text"
        token = json.loads(db.run(sign_in, f"{db.name}_portal")[0][0])["token"]
        yield url, f"aig_auditor={token}"
    finally:
        server.terminate()
        server.wait()


def page(url: str, cookie: str) -> float:
    """Seconds, as are those below."""
    start = time.perf_counter()
    request = urllib.request.Request(url, headers={"Cookie": cookie})
    with urllib.request.urlopen(request) as reply:
        if reply.url != url:
            raise SystemExit(f"{url} led to {reply.url}")
        reply.read()
    return time.perf_counter() - start


def report(db: Database) -> float:
    start = time.perf_counter()
    command = ["ai-gateway", "report", "--html", os.devnull]
    subprocess.run(command, env=environment(db, "auditor"), check=True)
    return time.perf_counter() - start


def verify(db: Database) -> float:
    start = time.perf_counter()
    db.run("SELECT ai_gateway.verify_audit()")
    return time.perf_counter() - start


def scan(db: Database) -> float:
    """The least that a figure of all rows can cost."""
    start = time.perf_counter()
    db.run(
        """SET max_parallel_workers_per_gather = 0;
           SELECT AIG_Agent, sum(AIG_Calls) FROM ai_gateway.AIG_QueryAudit GROUP BY 1"""
    )
    return time.perf_counter() - start
