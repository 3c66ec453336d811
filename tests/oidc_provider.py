"""A small OpenID Connect provider on this machine. It checks the client as a real one would, and can misbehave."""

import secrets
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from flask import Flask, abort, redirect, request
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

CLIENT = {"oidc_client_id": "litfass", "oidc_client_secret": "shared-secret"}


class Provider:
    def __init__(self):
        self.key = RSAKey.generate_key(2048, {"kid": "1"})
        self.signing_key = self.key
        self.claims = None  # Of whoever signs in next. None: they decline.
        self.userinfo = {}
        self.issuer = ""
        self._grants = {}

    def metadata(self):
        endpoints = {
            f"{name}_endpoint": f"{self.issuer}/{name}" for name in ("authorization", "token", "userinfo")
        }
        return endpoints | {
            "issuer": self.issuer,
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
        }

    def authorization(self):
        code = secrets.token_hex(8)
        self._grants[code] = request.args
        answer = {"code": code} if self.claims else {"error": "access_denied"}
        return redirect(
            f"{request.args['redirect_uri']}?{urlencode(answer | {'state': request.args['state']})}"
        )

    def token(self):
        asked = self._grants.pop(request.form["code"], None) or abort(400)
        if (
            (request.authorization.username, request.authorization.password) != tuple(CLIENT.values())
            or request.form["redirect_uri"] != asked["redirect_uri"]
            or create_s256_code_challenge(request.form["code_verifier"]) != asked["code_challenge"]
        ):
            abort(401)
        now = int(time.time())
        claims = {
            "iss": self.issuer,
            "aud": asked["client_id"],
            "nonce": asked["nonce"],
            "iat": now,
            "exp": now + 60,
        }
        id_token = jwt.encode({"alg": "RS256", "kid": "1"}, claims | self.claims, self.signing_key)
        return {"access_token": "access", "token_type": "Bearer", "id_token": id_token}

    @contextmanager
    def running(self):
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self.metadata)
        app.get("/authorization")(self.authorization)
        app.post("/token")(self.token)
        app.get("/keys", endpoint="keys")(lambda: {"keys": [self.key.as_dict(private=False)]})
        app.get("/userinfo", endpoint="userinfo")(lambda: self.userinfo)
        server = make_server("127.0.0.1", 0, app)
        self.issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield self
        finally:
            server.shutdown()
