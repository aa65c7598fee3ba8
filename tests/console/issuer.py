"""A small OpenID Connect issuer on loopback. Like Cognito, it gives out tokens from another origin than its own."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT = "onewell-console"
CLAIMS = {
    "sub": "1",
    "email": "steward@example.com",
    "onewell_role": "steward",
    "onewell_partitions": ["main"],
    "onewell_groups": ["data.default.viewers@main.onewell.local"],
}


class Issuer:
    url = token_origin = ""
    refuses = False

    def __init__(self):
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._asked = {}

    def environment(self, audience=CLIENT):
        return {"ONEWELL_OIDC_ISSUER": self.url, "ONEWELL_OIDC_AUDIENCE": audience, "ONEWELL_OIDC_CLIENT_ID": CLIENT}

    def answer(self, path, fields):
        """A JSON body, or an address to go to."""
        if path == "/authorize":
            self._asked[code := secrets.token_hex()] = fields
            outcome = {"error": "access_denied"} if self.refuses else {"code": code}
            return f"{fields['redirect_uri']}?{urlencode({**outcome, 'state': fields['state']})}"
        if path == "/token":
            return self._tokens(self._asked.pop(fields["code"]), fields)
        if path == "/keys":
            public = jwt.algorithms.ECAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
            return {"keys": [{**public, "kid": "1", "use": "sig"}]}
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.token_origin}/token",
            "jwks_uri": f"{self.url}/keys",
        }

    def _tokens(self, asked, sent):
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        expected = {"code_challenge": proof, "code_challenge_method": "S256", "redirect_uri": sent["redirect_uri"]}
        if not expected.items() <= asked.items() or {asked["client_id"], sent["client_id"]} != {CLIENT}:
            return {"error": "invalid_grant"}
        audiences = {"id_token": CLIENT, "access_token": asked.get("audience", "userinfo")}
        claims = {**CLAIMS, "iss": self.url, "exp": time.time() + 600}
        return {
            name: jwt.encode({**claims, "aud": audience}, self._key, "ES256", {"kid": "1"})
            for name, audience in audiences.items()
        }


@contextmanager
def running_issuer():
    issuer = Issuer()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            answer = issuer.answer(url.path, dict(parse_qsl(form or url.query)))
            self.send_response(302 if isinstance(answer, str) else 200)
            self.send_header(
                *(("Location", answer) if isinstance(answer, str) else ("Access-Control-Allow-Origin", "*"))
            )
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ExitStack() as running:
        origins = []
        for _ in range(2):
            server = running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            running.callback(server.shutdown)
            origins.append(f"http://127.0.0.1:{server.server_port}")
        issuer.url, issuer.token_origin = origins
        yield issuer
