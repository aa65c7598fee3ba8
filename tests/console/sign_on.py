"""The sign-in pages of the test issuer. As with Cognito, they are at another origin than the issuer itself."""

import base64
import hashlib
import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.auth.issuer import DISCOVERY, running_issuer

CLIENT = "onewell-console"


class SignOn:
    refuses = False

    def __init__(self, issuer, url):
        self.url, self._issuer, self._asked = url, issuer, {}
        issuer.pages[DISCOVERY].update(authorization_endpoint=f"{url}/authorize", token_endpoint=f"{url}/token")

    def environment(self, audience=CLIENT):
        settings = {"ISSUER": self._issuer.url, "AUDIENCE": audience, "CLIENT_ID": CLIENT}
        return {f"ONEWELL_OIDC_{name}": value for name, value in settings.items()}

    def authorize(self, asked):
        self._asked[code := secrets.token_hex()] = asked
        outcome = {"error": "access_denied"} if self.refuses else {"code": code}
        return f"{asked['redirect_uri']}?{urlencode({**outcome, 'state': asked['state']})}"

    def tokens(self, sent):
        asked = self._asked.pop(sent["code"])
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        expected = {"code_challenge": proof, "code_challenge_method": "S256", "redirect_uri": sent["redirect_uri"]}
        if not expected.items() <= asked.items() or {asked["client_id"], sent["client_id"]} != {CLIENT}:
            return {"error": "invalid_grant"}
        audiences = {"id_token": CLIENT, "access_token": asked.get("audience", "userinfo")}
        return {name: self._issuer.token(aud=audience) for name, audience in audiences.items()}


@contextmanager
def running_sign_on():
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            if url.path == "/authorize":
                self._reply(302, "Location", sign_on.authorize(dict(parse_qsl(url.query))))
            else:
                self.send_error(404)

        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self._reply(200, "Access-Control-Allow-Origin", "*")
            self.wfile.write(json.dumps(sign_on.tokens(dict(parse_qsl(form)))).encode())

        def _reply(self, status, *header):
            self.send_response(status)
            self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with running_issuer() as issuer, ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        sign_on = SignOn(issuer, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield sign_on
        finally:
            server.shutdown()
