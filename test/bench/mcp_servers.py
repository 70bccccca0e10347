"""The MCP servers that are compared, and running mcp.mjs on them."""

import json
import os
import shutil
import subprocess

from harness import HERE, Database
from queries import BY_KEY, Query, filtered, unfiltered

NODE_FOR_DBHUB = (22, 5)


def require_node() -> None:
    version = "none"
    if shutil.which("node") and shutil.which("npm"):
        version = subprocess.check_output(["node", "--version"], text=True).strip()
        if tuple(map(int, version[1:].split(".")[:2])) >= NODE_FOR_DBHUB:
            return
    raise SystemExit(
        f"the part mcp needs npm and Node 22.5 or later, for DBHub; found {version}."
        " Put one first on PATH, install micromamba, or name the other parts."
    )


def install_packages() -> None:
    options = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(
        ["npm", "ci", "--loglevel=error", *options],
        cwd=HERE,
        check=True,
        stdout=subprocess.DEVNULL,
    )


def servers(db: Database) -> list[dict]:
    """The rivals, then ours.  A URL without a host leads to the socket in $PGHOST."""
    place = {name: os.environ[name] for name in ("PGHOST", "PGPORT")}

    def server(name: str, tool: str, command: list[str], **env: str) -> dict:
        env = {**place, "PGDATABASE": db.name, **env}
        return {"name": name, "tool": tool, "command": command, "env": env}

    def rival(name: str, tool: str, program: str, argument: str) -> dict:
        command = ["node", str(HERE / "node_modules/.bin" / program), argument]
        return server(name, tool, command, PGUSER=db.plain)

    def ours(name: str, commit: str) -> dict:
        env = {"PGUSER": db.agent, "PGOPTIONS": f"-c synchronous_commit={commit}"}
        return server(name, "ai_secure_query", ["ai-gateway", "mcp"], **env)

    url = f"postgres:///{db.name}"
    url_with_port = f"postgres://:{place['PGPORT']}/{db.name}"
    return [
        rival("server-postgres", "query", "mcp-server-postgres", url),
        rival("DBHub", "execute_sql", "dbhub", f"--dsn={url_with_port}"),
        ours("ai-gateway", "off"),
        ours("ai-gateway, durable", "on"),
    ]


def questions(db: Database) -> list[tuple[str, str]]:
    """Queries for orders that the agent may see, each with its document's number."""
    sample = Query(
        "orders",
        "SELECT C_Order_ID, DocumentNo FROM C_Order o WHERE C_Order_ID >= 1000000{o}"
        " ORDER BY random() LIMIT 10000",
        1,
    )
    return [
        (unfiltered(BY_KEY).replace(":order", str(key)), number)
        for key, number in db.run(filtered(sample), db.plain)
    ]


def drive(db: Database, rounds: int) -> tuple[list[str], dict]:
    """The servers' names, and what mcp.mjs measured."""
    install_packages()
    plan = {"servers": servers(db), "questions": questions(db), "rounds": rounds}
    output = subprocess.check_output(
        ["node", "mcp.mjs"], cwd=HERE, input=json.dumps(plan), text=True
    )
    return [server["name"] for server in plan["servers"]], json.loads(output)
