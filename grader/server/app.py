"""All the server's addresses, each with who may reach it."""

import logging
from typing import Any

from flask import Flask, Response, g, redirect, request, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from grader.desk import app as desk_app
from grader.errors import GraderError
from grader.resources import FONT
from grader.server.access import COOKIE, STRANGER, Gate, Route
from grader.server.handing_in import Refusal
from grader.server.limits import MAX_UPLOAD, MB, Limits
from grader.server.lti.launching import Launches
from grader.server.lti.sending import Sender
from grader.server.pages import page, wants_page
from grader.server.staff import Staff
from grader.server.state import Server
from grader.server.students import Students
from grader.server.working import Working

log = logging.getLogger(__name__)

OUR_FAULT = (
    "The server could not do that, and nothing of it was stored. Its disk may be full. Keep your "
    "work, try again, and tell staff if it goes on."
)


def application(server: Server, desk: desk_app.Desk, sender: Sender) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD
    app.register_error_handler(Exception, _refusal)
    app.after_request(_logged)
    limits = Limits()
    gate = Gate(app, server, limits)
    students, staff = Students(server, limits), Staff(server, sender)

    def home() -> str:
        if wants_page():
            server.course.sites.assets()  # they will be wanted next
        return students.home() if g.account.role == "student" else staff.home()

    def health() -> Response:
        is_well = server.course.is_marking
        return desk_app.as_json(
            {"ok": is_well, "waiting": len(server.queue)}, 200 if is_well else 503
        )

    routes = [
        Route("anyone", "GET", "", lambda: page("message", said=STRANGER)),
        Route("anyone", "GET", "health", health),
        Route("anyone", "GET", FONT.name, lambda: send_file(FONT, max_age=86400)),
        Route("signed in", "GET", "", home),
        Route("signed in", "POST", "sign-out", _sign_out),
        *students.routes(),
        *Working(server).routes(),
        *staff.routes(),
        *Launches(server, sender).routes(),
    ]
    for method, path, view in desk.markers_routes():
        routes.append(Route("staff", method, f"desk/{path}", view))
    for method, path, view in desk.instructors_routes():
        routes.append(Route("instructor", method, f"desk/{path}", view))
    for route in routes:
        gate.add(route)
    return app


def _sign_out() -> Any:
    response = redirect(f"{request.script_root}/", 303)
    response.delete_cookie(COOKIE, path=f"{g.base}/")
    return response


def _refusal(error: Exception) -> Response:
    """Only staff are told what went wrong inside, since that may name files and students."""
    headers = {}
    is_staff = "account" in g and g.account.role != "student"
    if isinstance(error, RequestEntityTooLarge):
        status, said = 413, f"Nothing was stored. The limit is {MAX_UPLOAD // MB} MB."
    elif isinstance(error, HTTPException):
        status, said = error.code or 400, error.description or ""
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    elif isinstance(error, Refusal):
        status, said = 400, str(error)
    elif isinstance(error, GraderError) and is_staff:
        return desk_app.refusal(error)
    else:
        is_known = isinstance(error, GraderError | OSError)
        log.error("%s failed. %s", request.endpoint, error, exc_info=None if is_known else error)
        status, said = 503, OUR_FAULT
    if wants_page():
        return Response(page("message", said=said, is_trouble=True), status, headers)
    return Response(said, status, headers, mimetype="text/plain")


def _logged(response: Response) -> Response:
    """Changes and refusals, by their kind of address. The address itself may hold a key."""
    is_routine = (request.endpoint or "").endswith(("/visit", "/leave", "/drafts/<exercise>"))
    if response.status_code >= 400 or (request.method == "POST" and not is_routine):
        who = g.account.id if "account" in g else "-"
        log.info("%s %s %d", who, request.endpoint or "unknown", response.status_code)
    return response
