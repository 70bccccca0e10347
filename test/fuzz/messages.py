"""Makes JSON-RPC messages and HTTP requests: sound ones, and then mutants of them."""

import json
from random import Random
from typing import Any

import tools

MODERN = "2026-07-28"
VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", MODERN]
META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
}
QUERY = {"sql": "SELECT Name, $1 FROM C_BPartner", "params": [1.5], "maxRows": 3}
CALL = {"name": "ai_secure_query", "arguments": QUERY}
SESSION = "00000000-0000-4000-8000-000000000000"

METHODS: list[tuple[str, dict[str, Any]]] = [
    *(("initialize", {"protocolVersion": version}) for version in VERSIONS),
    *[("tools/call", CALL)] * 3,
    ("tools/call", {"name": "ai_whoami"}),
    ("tools/list", {}),
    ("ping", {}),
    ("server/discover", {}),
    ("resources/list", {"cursor": "2"}),
    ("resources/templates/list", {}),
    ("resources/read", {"uri": "idempiere://table/M_Product"}),
    ("prompts/list", {}),
    ("prompts/get", {"name": "ask_erp", "arguments": {"question": "Wer zahlt spät?"}}),
    ("notifications/initialized", {}),
    ("notifications/cancelled", {"requestId": 1}),
]

ROUTES: list[tuple[str, str, Any]] = [
    ("POST", "query", QUERY),
    ("GET", "health", None),
    ("HEAD", "health", None),
    ("GET", "openapi.json", None),
    ("GET", "metadata/table/C_Order?top=5&skip=1", None),
    ("GET", "metadata/window/1?tab=1", None),
    ("GET", "context/window/1", None),
    ("PUT", "context/window/1", {"windowName": "Sales Order", "recordId": 10001}),
    ("GET", "context/chart/1", None),
    ("GET", "$metadata?includeTables=M_Product", None),
    ("GET", "$metadata?$format=etags&includeTables=C_Order", None),
    ("GET", "models/C_Order?$filter=GrandTotal%20gt%201&$select=DocumentNo", None),
    ("POST", "session", {"language": "de_DE", "minutes": 1, "context": {"a": "b"}}),
    ("POST", f"session/{SESSION}/validate", None),
    ("POST", f"session/{SESSION}/terminate", None),
    ("POST", "tools/discover", {}),
    ("POST", "tools/validate", CALL),
    ("POST", "tools/execute", CALL),
    ("POST", "tools/ai_secure_query", QUERY),
    ("POST", "export", CALL),
    ("GET", "models/C_Order/$count", None),
    ("GET", "models/C_Order/10001?$expand=C_OrderLine", None),
    ("GET", "models/C_Order/10001/DocumentNo", None),
]

HEADERS = [
    ("Origin", "http://localhost:3000"),
    ("If-None-Match", "*"),
    ("If-None-Match", 'W/"0"'),
    ("X-AI-Session", SESSION),
    ("X-AI-Signature", "103:1700000000:abcdef"),
    ("Mcp-Session-Id", "0123"),
    ("Mcp-Name", "=?base64?YWlfd2hvYW1p?="),
    ("Expect", "100-continue"),
    *(("MCP-Protocol-Version", version) for version in VERSIONS),
]

VALUES: list[Any] = [
    *(
        None,
        True,
        0,
        -1,
        0.5,
        2**31,
        2**53,
        10**400,
        1e308,
        [],
        {},
        [[]],
        {"": {}},
    ),
    *("", "\0", "\ud800", "\U0001f600", "%s%n", "'; --", "\r\nA: b", "x" * 70000),
    *(META, CALL, *VERSIONS),
]

FRAGMENTS = [
    *(bytes([byte]) for byte in b'\0\1\t\r\n "\\{}[],:/?&=%\x7f\x80\xc3\xff'),
    *(b"\\u", b"\\u0000", b"\\ud800", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"),
    *(b"\xef\xbb\xbf", b"%00", b"%ff", b"%0d%0a", b"%2F", b"1e999", b"-0", b"9" * 30),
    *(b'"id":1,', b"[" * 99, b"[" * 2000, b"a" * 5000),
]


def mutate_tree(rng: Random, tree: Any) -> Any:
    if not tree or not isinstance(tree, (dict, list)) or rng.random() < 0.1:
        return rng.choice(VALUES)
    copy = tree.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = mutate_tree(rng, copy[key])
    return copy


def mutate_bytes(rng: Random, data: bytes) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 8, len(data)])
        new = rng.choice([rng.choice(FRAGMENTS)] * 3 + [b"", data[start:end] * 2])
        data = data[:start] + new + data[end:]
    return data


def encode(rng: Random, tree: Any) -> bytes:
    """As JSON, which is mostly mutated and now and then at the limit of size."""
    while rng.random() < 0.4:
        tree = mutate_tree(rng, tree)
    text = json.dumps(tree, ensure_ascii=rng.random() < 0.5)
    data = text.encode(errors="surrogatepass")
    if rng.random() < 0.003:
        return data.ljust(1024 * 1024 + rng.randint(-1, 1))
    return mutate_bytes(rng, data) if rng.random() < 0.3 else data


def message(rng: Random) -> dict[str, Any]:
    method, params = rng.choice(METHODS)
    if rng.random() < 0.1:
        name, arguments = rng.choice(tools.CALLS)
        method, params = "tools/call", {"name": name, "arguments": arguments}
    if rng.random() < 0.4:
        params = params | {"_meta": META}
    result: dict[str, Any] = {"jsonrpc": "2.0", "method": method, "params": params}
    if not method.startswith("notifications/"):
        result["id"] = rng.choice([1, 2, 3, "a"])
    return result


def message_or_batch(rng: Random) -> Any:
    if rng.random() < 0.9:
        return message(rng)
    return [message(rng) for _ in range(rng.choice([0, 1, 2, 3, 21]))]


def mirrored_headers(tree: Any) -> list[tuple[str, str]]:
    if isinstance(tree, list) or "_meta" not in tree["params"]:
        return []
    name = tree["params"].get("name", tree["params"].get("uri", ""))
    return [
        ("MCP-Protocol-Version", MODERN),
        ("Mcp-Method", tree["method"]),
        ("Mcp-Name", name),
    ]


def request(rng: Random, token: str) -> bytes:
    headers = [("Host", "localhost"), ("Authorization", f"Bearer {token}")]
    if rng.random() < 0.4:
        method, path, tree = "POST", "/mcp", message_or_batch(rng)
        headers += mirrored_headers(tree)
    elif rng.random() < 0.1:
        name, tree = rng.choice(tools.CALLS)
        method, path = "POST", f"/api/ai/tools/{name}"
    else:
        method, path, tree = rng.choice(ROUTES)
        path = f"/api/ai/{path}"
    while rng.random() < 0.25:
        headers.insert(rng.randint(0, len(headers)), rng.choice(HEADERS))

    body = b"" if tree is None else encode(rng, tree)
    if body and rng.random() < 0.15:
        headers.append(("Transfer-Encoding", "chunked"))
        middle = rng.randrange(len(body))
        chunks = [*filter(None, [body[:middle], body[middle:]]), b""]
        body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    else:
        headers.append(("Content-Length", str(len(body))))
    return assemble(rng, method, path.encode(), headers, body)


def assemble(
    rng: Random, method: str, target: bytes, headers: list[tuple[str, str]], body: bytes
) -> bytes:
    """As HTTP, of which now and then the target, a header or the whole is mutated."""
    lines = [f"{name}: {value}".encode() for name, value in headers]
    if rng.random() < 0.25:
        target = mutate_bytes(rng, target)
    if rng.random() < 0.25:
        i = rng.randrange(len(lines))
        lines[i] = mutate_bytes(rng, lines[i])
    first = b"%s %s HTTP/1.1" % (method.encode(), target)
    data = b"\r\n".join([first, *lines, b"Connection: close", b"", body])
    return mutate_bytes(rng, data) if rng.random() < 0.05 else data
