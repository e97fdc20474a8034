"""A platform of our own making, with the quirks that the others' documents describe."""

import html
import json
import re
import threading
import time
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

import jwt
import requests
from flask import Flask, jsonify, request
from jwcrypto.jwk import JWK
from werkzeug.serving import make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
SCOPES = [
    f"https://purl.imsglobal.org/spec/lti-ags/scope/{one}"
    for one in ("lineitem.readonly", "result.readonly", "score")
]
# Canvas's side of Platform Storage.
STORAGE = """<script>const kept = {};
addEventListener("message", ({ data, source, origin }) => {
  if (data.subject === "lti.put_data") kept[data.key] = data.value;
  source.postMessage({ ...data, subject: `${data.subject}.response`, value: kept[data.key] }, origin);
});</script>"""


def data_of(page):
    return {name: html.unescape(value) for name, value in re.findall(r'data-(\w+)="([^"]*)"', page)}


class StandIn:
    def __init__(self, tool, issuer="https://lms.example.edu"):
        self.issuer = issuer
        self.tool, self.key = tool, JWK.generate(kty="RSA", size=2048, kid="k")
        self.scores, self.members, self.audiences = {}, [], []
        self.answer = lambda score: None  # in place of the usual one
        app = Flask(__name__)
        app.get("/keys", endpoint="keys")(lambda: {"keys": [json.loads(self.key.export_public())]})
        app.post("/token")(self._token)
        app.get("/members")(self._members)
        app.post("/column/<client>/scores")(self._score)
        app.get("/column/<client>/results")(self._results)
        app.get("/course")(self._course)
        app.get("/login")(self._login)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.address = f"http://localhost:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()

    def settings(self, client):
        urls = "".join(
            f'{name}_url = "{self.address}/{name}"\n' for name in ("login", "token", "keys")
        )
        return f'[[platform]]\nissuer = "{self.issuer}"\nclient_id = "{client}"\ndeployments = ["1"]\ncourses = ["stats"]\naudience = "brightspace"\n{urls}'

    def token(self, nonce, user, client="a", key=None, **claims):
        now = int(time.time())
        usual = {
            "iss": self.issuer,
            "aud": client,
            "sub": user,
            "nonce": nonce,
            "iat": now,
            "exp": now + 300,
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {
                "scope": SCOPES,
                "lineitem": f"{self.address}/column/{client}?type_id=1",
            },
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.address}/members"
            },
        }
        own = {
            "version": "1.3.0",
            "message_type": "LtiResourceLinkRequest",
            "deployment_id": "1",
            "roles": [f"{ROLE}#Learner"],
            "context": {"id": "stats"},
            "resource_link": {"id": "link"},
            "custom": {"assignment": "hw1"},
            "tool_platform": {"product_family_code": "canvas"},
        }
        body = usual | {CLAIM + name: value for name, value in own.items()}
        body |= {CLAIM * (name in own) + name: value for name, value in claims.items()}
        return jwt.encode(body, (key or self.key).export_to_pem(True, None), "RS256", {"kid": "k"})

    def form(self, user, client="a", **claims):
        """What a browser sends at the end of a launch."""
        query = {"iss": self.issuer, "client_id": client, "login_hint": user}
        data = data_of(requests.post(f"{self.tool}/lti/login", query).text)
        asked = dict(parse_qsl(urlsplit(data["onward"]).query))
        assert asked["redirect_uri"] == f"{self.tool}/lti/launch"
        token = self.token(claims.pop("nonce", asked["nonce"]), user, client, **claims)
        return {"id_token": token, "state": asked["state"], "proof": data["proof"]}

    def enter(self, form):
        return requests.post(f"{self.tool}/lti/enter", form)

    def _token(self):
        claims = jwt.decode(request.form["client_assertion"], options={"verify_signature": False})
        self.audiences.append(claims["aud"])
        return {"access_token": claims["sub"], "expires_in": 3600}

    def _members(self):
        page = int(request.args.get("Page", 0))  # its capital must survive
        more = {"Link": f'<{self.address}/members?Page={page + 1}>; rel="next"'}
        return {"members": self.members[50 * page : 50 * page + 50]}, more if self.members[
            50 * page + 50 :
        ] else {}

    def _score(self, client):
        score = request.get_json(force=True)
        if request.headers["Authorization"] != f"Bearer {client}" or request.args["type_id"] != "1":
            return "another registration's token", 401
        if unusual := self.answer(score):
            return unusual
        score["second"] = int(datetime.fromisoformat(score["timestamp"]).timestamp())
        if score["second"] <= self.scores.get(score["userId"], {"second": 0})["second"]:
            return "not newer", 409
        if score["gradingProgress"] == "FullyGraded" and score["scoreMaximum"] % 1 == 0:
            self.scores[score["userId"]] = score
        return "", 204

    def _results(self, client):
        return jsonify(
            [
                {
                    "userId": user,
                    "resultScore": one["scoreGiven"],
                    "resultMaximum": one["scoreMaximum"],
                }
                for user, one in self.scores.items()
            ]
        )

    def _course(self):
        query = (
            "iss=https://lms.example.edu&client_id=a&login_hint=safari&lti_storage_target=_parent"
        )
        return f'{STORAGE}<iframe src="{self.tool}/lti/login?{query}"></iframe>'

    def _login(self):
        fields = {
            "state": request.args["state"],
            "id_token": self.token(request.args["nonce"], request.args["login_hint"]),
        }
        inputs = "".join(f'<input name="{name}" value="{value}">' for name, value in fields.items())
        return f'<form method="post" action="{request.args["redirect_uri"]}">{inputs}</form><script>document.forms[0].submit()</script>'
