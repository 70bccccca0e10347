"""For test/fuzz/program: company sign-on, with a provider whose answers are mutants.
It signs mutated claims properly, so that they get past the check of the signature."""

import base64
import http.client
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, quote_from_bytes, urlencode, urlsplit

import messages

CLIENT_ID = "gateway"
SUBJECT = "north"
FORM_KEY = "0" * 64


def base64url(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def openssl(*arguments: str, data: bytes = b"") -> bytes:
    return subprocess.run(
        ["openssl", *arguments], input=data, capture_output=True, check=True
    ).stdout


class Provider(ThreadingHTTPServer):
    """Gives the answers that were last put in "documents", by path."""

    def __init__(self, key_file: str) -> None:
        super().__init__(("127.0.0.1", 0), Answer)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key_file = key_file
        openssl("genrsa", "-out", key_file, "2048")
        modulus = openssl("rsa", "-in", key_file, "-noout", "-modulus").split(b"=")[1]
        n = base64url(bytes.fromhex(modulus.decode())).decode()
        self.key = {"kty": "RSA", "kid": "1", "use": "sig", "e": "AQAB", "n": n}

        # These are no mutants, which could send the program to another host.
        names = ["authorization_endpoint", "token_endpoint", "jwks_uri"]
        discovery = {name: f"{self.issuer}/{name}" for name in names}
        document = json.dumps(discovery | {"issuer": self.issuer}).encode()
        self.documents = {"/.well-known/openid-configuration": document}

    def expect(self, rng: Random, nonce: str) -> None:
        def sometimes(tree: Any) -> bytes:
            is_mutant = rng.random() < 0.3
            return (
                messages.encode(rng, tree) if is_mutant else json.dumps(tree).encode()
            )

        now = int(time.time())
        header = {"alg": rng.choice(["RS256"] * 8 + ["PS512", "ES256"]), "kid": "1"}
        claims = {
            "iss": self.issuer,
            "sub": SUBJECT,
            "aud": [CLIENT_ID],
            "nonce": nonce,
        }
        claims |= {"azp": CLIENT_ID, "iat": now, "nbf": now, "exp": now + 60}
        signed = base64url(sometimes(header)) + b"." + base64url(sometimes(claims))
        signature = openssl("dgst", "-sha256", "-sign", self.key_file, data=signed)
        token = signed + b"." + base64url(signature)
        if rng.random() < 0.15:
            token = messages.mutate_bytes(rng, token)
        curve = {"kty": "EC", "kid": "1", "crv": "P-256", "x": "AA", "y": "AA"}
        self.documents["/jwks_uri"] = sometimes({"keys": [curve, self.key]})
        self.documents["/token_endpoint"] = sometimes(
            {"id_token": token.decode("latin-1")}
        )


class Answer(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\n\r\n" + self.server.documents[self.path]
            )

    do_POST = do_GET


@contextmanager
def providing() -> Iterator[Provider]:
    with tempfile.NamedTemporaryFile() as key, Provider(key.name) as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


def start_trip(port: int) -> tuple[bytes, dict[str, str]]:
    """Returns the cookie's JSON, and what the provider would be asked."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": f"aig_form_key={FORM_KEY}",
    }
    connection.request("POST", "/sign-in/company", f"form_key={FORM_KEY}", headers)
    reply = connection.getresponse()
    connection.close()
    cookie = re.findall(r"aig_sign_on=([\w-]+)", reply.getheader("Set-Cookie", ""))[0]
    query = urlsplit(reply.getheader("Location", "")).query
    return base64.urlsafe_b64decode(cookie + "=="), dict(parse_qsl(query))


def request(rng: Random, port: int, provider: Provider) -> bytes:
    """The browser's return from the provider, which is ready for what follows."""
    trip, asked = start_trip(port)
    provider.expect(rng, asked["nonce"])
    if rng.random() < 0.2:
        more = rng.choice([{}, {"invitation": "<fuzz>"}, {"next": "//<fuzz>"}])
        trip = messages.encode(rng, json.loads(trip) | more)
    fields = {"code": "code", "state": asked["state"], "iss": provider.issuer}
    if rng.random() < 0.1:
        fields[rng.choice(["code", "iss", "error"])] = "<fuzz>"
    target = f"/sign-in/callback?{urlencode(fields)}"
    if rng.random() < 0.05:
        token = messages.mutate_bytes(rng, b"aig_in_" + b"0" * 64)
        target = f"/invitation/{quote_from_bytes(token)}"

    # Failures are throttled by address.
    headers = [
        ("Host", "localhost"),
        ("X-Forwarded-For", f"10.0.{rng.randrange(256)}.{rng.randrange(256)}"),
        ("Cookie", f"aig_sign_on={base64url(trip).decode()}"),
    ]
    return messages.assemble(rng, "GET", target.encode(), headers, b"")
