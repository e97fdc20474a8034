"""A launch: from the LMS's link to a page of ours, or to the choice of an assignment.

It needs no cookie. The browser that begins a launch is given a proof, which its script keeps in the
tab or with the platform, and has to show at the end.
"""

import secrets
from typing import Any
from urllib.parse import quote, urlencode

from flask import Response, abort, g, redirect, request, send_file
from itsdangerous import BadData, URLSafeTimedSerializer
from msgspec.structs import replace
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration

from grader.addresses import origin_of
from grader.desk.app import as_json
from grader.gradebook.records import EVERYONE, History
from grader.resources import TEMPLATES
from grader.server import accounts
from grader.server.access import Route
from grader.server.handing_in import Refusal
from grader.server.lti import people, tokens
from grader.server.lti.platforms import Platform, read_platforms, secrets_of
from grader.server.lti.records import Column, Place
from grader.server.lti.sending import Sender
from grader.server.lti.services import whole_maximum
from grader.server.pages import page
from grader.server.standing import Task
from grader.server.state import Server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"


class Launches:
    def __init__(self, server: Server, sender: Sender) -> None:
        self._server, self._sender = server, sender

    def routes(self) -> list[Route]:
        return [
            Route("anyone", "GET", "lti/keys", self.keys),
            Route("anyone", "GET", "lti/launch.js", self.script),
            Route("platform", "GET", "lti/login", self.login),
            Route("platform", "POST", "lti/login", self.login),
            Route("platform", "POST", "lti/launch", self.launch),
            Route("anyone", "POST", "lti/enter", self.enter),
            Route("instructor", "POST", "lti/choice", self.choose),
        ]

    def keys(self) -> Response:
        return as_json({"keys": [Registration.get_jwk(secrets_of(self._server.store).public_key)]})

    def script(self) -> Response:
        return send_file(TEMPLATES / "server" / "launch.js", "text/javascript")

    def login(self) -> str:
        g.may_be_framed = True
        sent = request.values
        platform = self._platform(sent.get("iss", ""), sent.get("client_id", ""))
        nonce, proof = secrets.token_urlsafe(), secrets.token_urlsafe()
        frame = sent.get("lti_storage_target", "")
        state = [platform.issuer, platform.client_id, nonce, accounts.hashed(proof), frame]
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": platform.client_id,
            "redirect_uri": f"{self._server.url}/lti/launch",
            "state": self._seal("state").dumps(state),
            "nonce": nonce,
            **{name: sent[name] for name in ("login_hint", "lti_message_hint") if name in sent},
        }
        onward = platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query)
        keeping = {"nonce": nonce, "frame": frame, "origin": origin_of(platform.login_url)}
        return page("launch", data=keeping | {"proof": proof, "onward": onward})

    def launch(self) -> str:
        g.may_be_framed = True
        if "id_token" not in request.form:
            why = request.form.get("error_description") or request.form.get("error", "no token")
            raise Refusal(f"The LMS did not sign you in ({why[:200]}). {tokens.AGAIN}")
        issuer, client_id, nonce, _, frame = self._unsealed("state", tokens.LAUNCH_SECONDS)
        origin = origin_of(self._platform(issuer, client_id).login_url)
        fields = {name: request.form[name] for name in ("id_token", "state")} | {"proof": ""}
        data = {"nonce": nonce, "frame": frame, "origin": origin}
        return page("launch", data=data, action="enter", fields=fields)

    def enter(self) -> Any:
        g.may_be_framed = True
        server = self._server
        issuer, client_id, nonce, proof, _ = self._unsealed("state", tokens.LAUNCH_SECONDS)
        if accounts.hashed(request.form.get("proof", "")) != proof:
            raise Refusal(f"This launch was begun in another browser. {tokens.AGAIN}")
        platform = self._platform(issuer, client_id)
        claims = tokens.claims_of(platform, secrets_of(server.store), nonce, server.store)
        role = people.role_of(claims[CLAIM + "roles"])
        if role is None or not claims.get("sub"):
            abort(403, "Only the course's students and its teaching staff can come in.")
        assignment = str(claims.get(CLAIM + "custom", {}).get("assignment", ""))
        place = self._place(platform, claims, assignment)
        number = claims.get(CLAIM + "lis", {}).get("person_sourcedid")
        details = (claims["sub"], claims.get("name"), claims.get("email"), number)
        user = people.User(*(str(one or "") for one in details))
        if role == "student":
            [account] = people.student_accounts(server, place, [user])
        else:
            account = people.staff_account(user, place, role)
        with server.store.open() as records:
            key = accounts.new_key(records, account, "launch")
        g.account, g.base = account, f"{request.script_root}/u/{key}"
        if DEEP_LINKING in claims:
            return self._choices(platform, claims)
        is_known = role == "student" and assignment in self._tasks()
        return redirect(f"{g.base}/" + f"assignments/{quote(assignment)}/" * is_known, 303)

    def choose(self) -> Response:
        """The answer to Deep Linking: a link to an assignment, with a column for its marks."""
        issuer, client_id, deployment, settings = self._unsealed("ticket", 3600)
        task = self._tasks().get(request.form.get("assignment", "")) or abort(404)
        points = sum(task.policy.exercises[name].blank.max_score for name in task.exercises)
        resource = DeepLinkResource().set_url(f"{self._server.url}/lti/launch")
        resource.set_title(task.name).set_custom_params({"assignment": task.name})
        if points:
            column = LineItem().set_label(task.name).set_tag(task.name)
            resource.set_lineitem(column.set_score_maximum(whole_maximum(points)))
        own = secrets_of(self._server.store)
        link = DeepLink(self._platform(issuer, client_id).registration(own), deployment, settings)
        fields = {"JWT": link.get_response_jwt([resource])}
        text = page("launch", data={}, action=settings["deep_link_return_url"], fields=fields)
        return Response(text, headers={"Content-Security-Policy": "base-uri 'none'"})

    def _choices(self, platform: Platform, claims: dict[str, Any]) -> str:
        if g.account.role != "instructor":
            abort(403, "Only an instructor can add an assignment.")
        deployment = claims[CLAIM + "deployment_id"]
        ticket = [platform.issuer, platform.client_id, deployment, claims[DEEP_LINKING]]
        tasks = list(self._tasks().values())
        return page(
            "choice", tasks[0].policy, tasks=tasks, ticket=self._seal("ticket").dumps(ticket)
        )

    def _place(self, platform: Platform, claims: dict[str, Any], assignment: str) -> Place:
        """Its record is brought up to date."""
        context = claims.get(CLAIM + "context", {})
        if context.get("id") not in platform.courses:
            abort(
                403,
                "This course of the LMS is not joined to the server. Whoever runs it can add "
                f'"{context.get("id")}" to `courses` in lti.toml.',
            )
        grades = claims.get(GRADES, {})
        blank = Place(platform.issuer, platform.client_id, context["id"])
        family = claims.get(CLAIM + "tool_platform", {}).get("product_family_code")
        with self._server.store.open() as records:
            old = records.get(Place, blank.key) or blank
            columns = dict(old.columns)
            if assignment and grades and DEEP_LINKING not in claims:
                link = claims[CLAIM + "resource_link"]["id"]
                known = columns.get(link)
                found = known.url if known and known.assignment == assignment else ""
                url = grades.get("lineitem") or found
                # A column that is linked anew must get no more marks of its old assignment.
                columns = {
                    other: one
                    for other, one in columns.items()
                    if not url or one.url != url or one.assignment == assignment
                }
                columns[link] = Column(assignment, url)
            place = replace(
                old,
                title=context.get("title") or old.title,
                is_canvas=family == "canvas",
                members_url=claims.get(ROSTER, {}).get("context_memberships_url", old.members_url),
                columns_url=grades.get("lineitems") or old.columns_url,
                scopes=tuple(grades.get("scope", old.scopes)),
                columns=columns,
            )
            if place != old or old is blank:
                records.put(place.key, place)
        if (place.columns, place.members_url) != (old.columns, old.members_url):
            self._sender.hurry()
        return place

    def _tasks(self) -> dict[str, Task]:
        with self._server.books.open() as gradebook:
            return self._server.tasks(History(EVERYONE), gradebook.policy())

    def _platform(self, issuer: str, client_id: str) -> Platform:
        known = read_platforms(self._server.books.root)
        fitting = [
            one for one in known if one.issuer == issuer and client_id in ("", one.client_id)
        ]
        if len(fitting) != 1:
            raise Refusal(
                f"The server's lti.toml has no one platform with the issuer {issuer[:200]!r} and "
                f"the client id {client_id[:100]!r}."
            )
        return fitting[0]

    def _seal(self, purpose: str) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(secrets_of(self._server.store).seal, purpose)

    def _unsealed(self, field: str, seconds: int) -> Any:
        try:
            return self._seal(field).loads(request.form.get(field, ""), seconds)
        except BadData:
            raise Refusal(f"This launch is too old, or is not ours. {tokens.AGAIN}") from None
