"""Makes requests for OAuth's endpoints and the console: sound ones, and then mutants."""

from dataclasses import dataclass
from random import Random
from typing import Any
from urllib.parse import urlencode

import messages

PUBLIC_URL = "http://localhost"
REDIRECT_URI = "http://127.0.0.1/callback"
VERIFIER = "v" * 43
CHALLENGE = "7w_YNF9DSfIdPf_pRjSq646_kPr-2-o9NAl16JGghdM"
FORM_KEY = "0" * 64
ROLE = "103"
METADATA = {
    "client_name": "Fuzz",
    "redirect_uris": [REDIRECT_URI, "https://client.example/cb?a=b", "app://cb"],
    "grant_types": ["authorization_code", "refresh_token"],
    "response_types": ["code"],
    "token_endpoint_auth_method": "none",
}
TEXTS = [
    *(
        "",
        " ",
        "0",
        "-1",
        "9" * 30,
        "%s%n",
        "'; --",
        "\r\nA: b",
        "\U0001f600",
        "x" * 9000,
    ),
    *("<fuzz>", '"><fuzz>', "{{csrf}}", "//elsewhere.example", "/\\elsewhere.example"),
    *(
        "https://elsewhere.example/",
        "http://[::1]:1/callback",
        "https://",
        "refresh_token",
    ),
]
AUDIT_FILTER = [
    *[("person", "North Rep"), ("agent", "north"), ("table", "C_Order")],
    *[("outcome", "refused"), ("from", "2020-01-01"), ("to", "2999-01-01")],
]
HEADERS = [
    ("Origin", PUBLIC_URL),
    ("Sec-Fetch-Site", "same-origin"),
    ("If-None-Match", '"0"'),
    ("Authorization", "Basic YSUyMGI6YyUwMGQ="),
    ("Authorization", "Basic Og=="),
    ("Cookie", 'aig_message=notice=%3Cfuzz%3E&a&=b; aig_x="; ='),
]


@dataclass
class Holdings:
    """What one client has been given, so that its requests get past the first guards."""

    documents: str  # the origin of the server of metadata documents
    client_id: str
    console_token: str = ""
    code: str = ""
    refresh_token: str = ""
    auditor_token: str = ""
    audit_id: str = ""  # of an answer that has a page
    draft_id: int = 0
    digest: str = ""
    invitation: str = ""


def sound_request(rng: Random, held: Holdings) -> tuple[str, str, dict[str, Any]]:
    client = {"client_id": held.client_id}
    target = client | {"redirect_uri": REDIRECT_URI, "resource": f"{PUBLIC_URL}/mcp"}
    ask = target | {
        "response_type": "code",
        "code_challenge": CHALLENGE,
        "code_challenge_method": "S256",
        "state": "s",
    }
    document = {"client_id": f"{held.documents}/{rng.randrange(10**6)}.json"}
    redeem = {"grant_type": "authorization_code", "code_verifier": VERIFIER}
    renew = {"grant_type": "refresh_token", "refresh_token": held.refresh_token}
    back = {"next": f"/authorize?{urlencode(ask)}"}
    chosen = {"role_id": ROLE, "sign_in_id": rng.randrange(50)}
    draft, answer = f"/drafts/{held.draft_id}", f"/answers/{held.audit_id}"
    pages = ["/", "/roles", "/connections", "/calls", "/static/console.css"]
    pages += ["/drafts", draft, answer, f"{answer}/csv", "/audit/sign-in"]
    pages += [f"/invitation/{held.invitation}", f"/audit/calls/{held.audit_id}"]
    audit = ["/audit", "/audit/calls", "/audit/people", "/audit/tables"]
    audit_filter = dict(rng.sample(AUDIT_FILTER, 2))
    decision = {"digest": held.digest, "reason": "Too dear"}
    requests: list[tuple[str, str, dict[str, Any]]] = [
        ("GET", "/authorize", ask),
        ("GET", "/authorize", ask | document),
        *[("POST", "/authorize", ask | {"decision": "allow", "role_id": ROLE})] * 2,
        *[("POST", "/token", target | redeem | {"code": held.code})] * 2,
        ("POST", "/token", client | renew),
        ("POST", "/revoke", client | {"token": held.refresh_token}),
        *[("POST", "/register", METADATA)] * 2,
        ("GET", "/.well-known/oauth-authorization-server", {}),
        ("GET", "/.well-known/oauth-protected-resource/mcp", {}),
        *[(rng.choice(["GET", "GET", "HEAD"]), rng.choice(pages), {})] * 5,
        ("GET", rng.choice([*audit, "/audit/slowest"]), audit_filter),
        (rng.choice(["GET", "POST"]), f"/audit/sign-in/{held.auditor_token}", {}),
        ("POST", f"{draft}/reject", decision),
        ("POST", f"{draft}/approve", decision),
        ("GET", "/sign-in", back),
        ("POST", "/sign-in", back | {"name": "Nobody", "password": "p", "tenant": ""}),
        ("POST", "/roles", chosen),
        ("POST", "/connections/role", chosen),
        ("POST", "/connections/token", chosen | {"label": "Script", "days": 30}),
        ("POST", "/connections/revoke", chosen),
    ]
    if rng.random() < 0.005:
        return "POST", rng.choice(["/sign-out", "/audit/sign-out"]), {}
    return rng.choice(requests)


def encode_form(rng: Random, fields: dict[str, Any]) -> bytes:
    pairs = list(fields.items())
    while pairs and rng.random() < 0.3:
        name, _ = pairs.pop(rng.randrange(len(pairs)))
        pairs += [(name, rng.choice(TEXTS))] * rng.choice([0, 1, 1, 1, 2])
    data = urlencode(pairs).encode()
    return messages.mutate_bytes(rng, data) if rng.random() < 0.2 else data


def request(rng: Random, held: Holdings) -> bytes:
    method, path, fields = sound_request(rng, held)
    target, body = path.encode(), b""
    cookies = f"aig_sign_in={held.console_token}; aig_auditor={held.auditor_token}"
    headers = [
        ("Host", "localhost"),
        ("X-Forwarded-For", f"192.0.2.{rng.randrange(256)}"),
        ("Cookie", f"{cookies}; aig_form_key={FORM_KEY}"),
    ]
    if path == "/register":
        headers.append(("Content-Type", "application/json"))
        body = messages.encode(rng, fields)
    elif method == "POST":
        headers.append(("Content-Type", "application/x-www-form-urlencoded"))
        body = encode_form(rng, fields | {"form_key": FORM_KEY})
    elif fields:
        target += b"?" + encode_form(rng, fields)
    headers.append(("Content-Length", str(len(body))))
    while rng.random() < 0.2:
        headers.insert(rng.randint(0, len(headers)), rng.choice(HEADERS))
    return messages.assemble(rng, method, target, headers, body)
