"""Who is asking, and whether they may. An address without a rule answers nobody.

All that is personal lies under /u/KEY/. A browser's window swaps the key for a cookie, so that the
address bar holds no secret. A frame may drop cookies, and so keeps the key, as a program does.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from flask import Flask, abort, g, redirect, request
from werkzeug import Response

from grader.addresses import origin_of
from grader.desk.app import HEADERS, is_from_own_page
from grader.desk.pages import Visitor
from grader.server import accounts
from grader.server.accounts import Account
from grader.server.limits import Limits
from grader.server.state import Server

COOKIE = "key"
STRANGER = "Open your personal link, or the link on your course's page in the LMS."

# "platform" is open to anyone, and to forms on other sites too.
Who = Literal["platform", "anyone", "signed in", "student", "staff", "instructor"]
_ROLES = {
    "signed in": ("student", "marker", "instructor"),
    "student": ("student",),
    "staff": ("marker", "instructor"),
    "instructor": ("instructor",),
}


class Route(NamedTuple):
    who: Who
    method: str
    path: str  # below /u/KEY/, unless anyone may ask
    view: Callable[..., Any]


class Gate:
    def __init__(self, app: Flask, server: Server, limits: Limits) -> None:
        self._app, self._server, self._limits = app, server, limits
        self.rules: dict[str, Who] = {}  # by endpoint
        app.before_request(self._admit)
        app.after_request(_with_headers)

    def add(self, route: Route) -> None:
        path = f"/u/<key>/{route.path}" if route.who in _ROLES else f"/{route.path}"
        endpoint = f"{route.method} {path}"
        self.rules[endpoint] = route.who
        self._app.add_url_rule(
            path, endpoint, route.view, methods=[route.method], provide_automatic_options=False
        )

    def _admit(self) -> Response | None:
        if request.routing_exception:
            return None
        who = self.rules.get(request.endpoint or "") or abort(403)
        is_forged = not is_from_own_page(origin_of(self._server.url))
        if request.method == "POST" and is_forged and who != "platform":
            abort(403, "That was sent from another site, so nothing was done.")
        if who not in _ROLES:
            return None
        key = (request.view_args or {}).pop("key")
        with self._server.store.open() as records:
            by_key = accounts.holder_of(records, key)
            account = by_key or accounts.holder_of(records, request.cookies.get(COOKIE, ""))
        if not (account and (by_key or account.handle == key)):
            abort(403, f"This link does not work, or no longer does. {STRANGER}")
        g.account, g.base, g.has_key = account, f"{request.script_root}/u/{key}", bool(by_key)
        self._limits.requests.spend(account.handle)
        if account.role not in _ROLES[who]:
            abort(403, f"That is not for the role that you have here: {account.role}.")
        g.visitor = Visitor(f"{g.base}/desk", account.name, account.role == "instructor")
        is_window = request.headers.get("Sec-Fetch-Dest") == "document"
        if by_key and is_window and request.method == "GET":
            return self._swap_for_cookie(account, key)
        return None

    def _swap_for_cookie(self, account: Account, key: str) -> Response:
        home = f"{request.script_root}/u/{account.handle}/"
        response = redirect(home + quote(request.path.split("/", 3)[3]))
        is_secure = self._server.url.startswith("https:")
        response.set_cookie(COOKIE, key, path=home, secure=is_secure, httponly=True, samesite="Lax")
        return response


def _with_headers(response: Any) -> Any:
    """Nobody can frame a page that needs a key without knowing that key."""
    own = "base-uri 'none'; form-action 'self'"
    policy = own if g.get("has_key") or g.get("may_be_framed") else f"frame-ancestors 'none'; {own}"
    for name, value in (HEADERS | {"Content-Security-Policy": policy}).items():
        response.headers.setdefault(name, value)
    return response
