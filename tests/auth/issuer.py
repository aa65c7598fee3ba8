"""An OpenID Connect issuer on loopback."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.platform import ACL

AUDIENCE = "onewell-test"
DISCOVERY = "/.well-known/openid-configuration"


def new_key(algorithm):
    return rsa.generate_private_key(65537, 2048) if algorithm == "RS256" else ec.generate_private_key(ec.SECP256R1())


def signed(claims, key, algorithm, **header):
    return jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm, header)


class Issuer:
    def __init__(self, url):
        self.url = url
        self.requests = []
        self.pages = {DISCOVERY: {"issuer": url, "jwks_uri": f"{url}/keys"}, "/keys": {"keys": []}}
        self.rotate()

    def rotate(self, algorithm="ES256", *, keeping_old=True):
        """Sign with a new key from now on. Like Entra's, a published key does not name its algorithm."""
        self.key, self.algorithm, self.key_id = new_key(algorithm), algorithm, f"key-{time.time_ns()}"
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        old = self.pages["/keys"]["keys"] if keeping_old else []
        self.pages["/keys"]["keys"] = [*old, {**public, "kid": self.key_id, "use": "sig"}]

    def claims(self, **changed):
        """Return the usual claims, with some changed. A claim set to None is left out."""
        usual = {
            "iss": self.url,
            "aud": AUDIENCE,
            "sub": "user-1",
            "exp": int(time.time()) + 3600,
            "email": "user@example.com",
            "onewell_role": "viewer",
            "onewell_partitions": ["main"],
            "onewell_groups": ACL["viewers"] + ACL["owners"],
        }
        return {name: value for name, value in (usual | changed).items() if value is not None}

    def token(self, key_id=None, **changed):
        return signed(self.claims(**changed), self.key, self.algorithm, kid=key_id or self.key_id)


@contextmanager
def running_issuer():
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            page = issuer.pages.get(path := self.path.removeprefix(namespace))
            issuer.requests.append(path)
            self.send_response(200 if page else 503)
            self.end_headers()
            self.wfile.write(json.dumps(page).encode())

        def log_message(self, *_):
            pass

    # Keys are remembered by issuer, and a port may be used again.
    namespace = f"/{time.time_ns()}"
    with HTTPServer(("127.0.0.1", 0), Pages) as server:
        issuer = Issuer(f"http://127.0.0.1:{server.server_port}{namespace}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield issuer
        finally:
            server.shutdown()
