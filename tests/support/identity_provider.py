"""An OpenID Connect provider on loopback, which signs in whoever it is told to."""

import time
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.loopback import Loopback, Response, json_response


class IdentityProvider(Loopback):
    subject = "first"

    def __init__(self):
        super().__init__()
        self._key = rsa.generate_private_key(65537, 2048)

    def secrets(self, app_url):
        return (
            f'[auth]\nredirect_uri = "{app_url}/oauth2callback"\ncookie_secret = "{"c" * 40}"\n'
            f'client_id = "app"\nclient_secret = "s"\nserver_metadata_url = "{self.url}/metadata"\n'
        )

    def respond(self, request):
        if request.path == "/authorize":
            back = urlencode({"state": request.query["state"], "code": request.query["nonce"]})
            return Response(
                status=302, headers={"Location": f"{request.query['redirect_uri']}?{back}"}
            )
        if request.path == "/token":
            now = int(time.time())
            claims = {
                "iss": self.url,
                "sub": self.subject,
                "aud": "app",
                "iat": now,
                "exp": now + 600,
            }
            token = jwt.encode(claims | {"nonce": request.form["code"]}, self._key, "RS256")
            return json_response({"access_token": "a", "token_type": "Bearer", "id_token": token})
        if request.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
            return json_response({"keys": [key]})
        places = {
            "authorization_endpoint": "authorize",
            "token_endpoint": "token",
            "jwks_uri": "keys",
        }
        return json_response(
            {"issuer": self.url} | {k: f"{self.url}/{v}" for k, v in places.items()}
        )
