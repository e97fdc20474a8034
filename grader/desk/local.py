"""The desk for one machine. It lies under a secret, and answers only its own pages."""

import secrets

from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException

from grader.addresses import LOOPBACK
from grader.desk.app import HEADERS, MAX_REQUEST, Desk, is_from_own_page, refusal
from grader.desk.pages import Visitor
from grader.errors import GraderError


def local_app(desk: Desk) -> tuple[Flask, str]:
    """Also the path that it lies under."""
    secret = secrets.token_urlsafe(18)
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    app.register_error_handler(GraderError, refusal)
    app.register_error_handler(HTTPException, refusal)

    @app.before_request
    def refuse_strangers() -> None:
        is_local = request.host.partition(":")[0] in LOOPBACK
        has_secret = secrets.compare_digest(request.path.split("/")[1].encode(), secret.encode())
        if not (is_local and is_from_own_page() and has_secret):
            abort(403, "Open the address that `grader mark` printed. It is new at every start.")
        g.visitor = Visitor(f"/{secret}")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for method, path, view in (*desk.markers_routes(), *desk.instructors_routes()):
        app.add_url_rule(f"/{secret}/{path}", view_func=view, methods=[method])
    return app, f"/{secret}"
