"""The desk's addresses. All lie under a secret, and answer only its own pages."""

import contextlib
import io
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, jsonify, redirect, request, send_file
from werkzeug.exceptions import HTTPException

from grader.batch.export import exporting
from grader.desk import actions, pages
from grader.desk.register import Entry, Group, Question, Register
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.database import Gradebook
from grader.gradebook.folder import DATABASE
from grader.resources import FONT, TEMPLATES

MAX_REQUEST = 20 * 2**20
_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Desk:
    def __init__(self, root: Path, on_change: Callable[[], None]) -> None:
        self.root, self.on_change = root.resolve(), on_change
        self.secret = secrets.token_urlsafe(18)
        self.register = Register()
        self._turn = threading.Lock()
        self._exports: dict[str, bytes] = {}
        self.app = Flask(__name__, static_folder=None)
        self.app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
        self.app.before_request(self._refuse_strangers)
        self.app.after_request(_with_headers)
        self.app.register_error_handler(GraderError, _refusal)
        self.app.register_error_handler(HTTPException, _refusal)
        question = "questions/<exercise>/<check>/"
        routes: list[tuple[str, str, Callable[..., Any]]] = [
            ("GET", "", self.home),
            (
                "GET",
                "<any('index.html', 'gradebook.csv', 'desk.js', 'math.woff2'):name>",
                self.file,
            ),
            ("GET", "<any(staff, feedback):kind>/<id>.html", self.student),
            ("POST", "staff/<id>/<any(score, extension, file):kind>", self.decide),
            ("GET", question, self.next_answer),
            ("GET", question + "<digest>", self.answer),
            ("POST", question + "rubric", self.change_rubric),
            ("POST", question + "<digest>", self.mark),
            ("POST", "export", self.export),
            ("GET", "export/<name>", self.download),
        ]
        for method, path, view in routes:
            self.app.add_url_rule(f"{self.base}/{path}", view_func=view, methods=[method])

    @property
    def base(self) -> str:
        return f"/{self.secret}"

    @contextlib.contextmanager
    def gradebook(self, *, to_change: bool = False) -> Iterator[Gradebook]:
        """One request at a time has it, with the register up to date."""
        with self._turn, database.reopened(self.root / DATABASE) as gradebook:
            self.register.catch_up(gradebook)
            if to_change:
                gradebook.lock()
                self.register.catch_up(gradebook)
            yield gradebook
        if to_change:
            self.on_change()

    def home(self) -> str:
        with self.gradebook():
            return pages.home(self.base, self.register)

    def file(self, name: str) -> Response:
        own = {"desk.js": TEMPLATES / "desk/desk.js", FONT.name: FONT}
        path = own.get(name, self.root / name)
        kind = "text/javascript" if name == "desk.js" else None
        return send_file(path, kind) if path.exists() else abort(404)

    def student(self, kind: str, id: str) -> str:
        with self.gradebook() as gradebook:
            history = gradebook.history(self._entry(id).person)
            return pages.student(self.base, self.register, history, for_staff=kind == "staff")

    def decide(self, id: str, kind: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            actions.decide(gradebook, self.register, self._entry(id), kind, form)
        return jsonify()

    def next_answer(self, exercise: str, check: str) -> Any:
        """With none left to mark, it stays where it is."""
        after = request.args.get("after", "")
        with self.gradebook():
            question = self._question(exercise, check)
            group = question.next_unmarked(after)
            known = [one for one in question.groups if one.digest == after] or question.groups
        target = group or next(iter(known), None)
        return redirect(f"{request.base_url}{target.digest}" if target else f"{self.base}/")

    def answer(self, exercise: str, check: str, digest: str) -> Any:
        with self.gradebook() as gradebook:
            question = self._question(exercise, check)
            for group in (one for one in question.groups if one.digest == digest):
                history = gradebook.history(group.members[0][0].person)
                return pages.answer(self.base, self.register, question, group, history)
        return redirect("./")

    def mark(self, exercise: str, check: str, digest: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            question = self._question(exercise, check)
            group = _group(question, digest)
            actions.mark(gradebook, self.register, question, group, form)
            return jsonify(version=group.version)

    def change_rubric(self, exercise: str, check: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            actions.change_rubric(gradebook, self._question(exercise, check), form)
        return jsonify()

    def export(self) -> Response:
        sheet = request.files.get("gradebook")
        names, column = request.form.get("exercises", "").split(), request.form.get("column")
        with tempfile.TemporaryDirectory() as folder, exporting(self.root, names) as marks:
            if request.form.get("feedback"):
                out = Path(folder, "feedback.zip")
                said = marks.write_feedback(out)
            elif sheet and sheet.filename:
                given = Path(folder, "gradebook" + Path(sheet.filename).suffix[:5])
                sheet.save(given)
                out = given.with_stem("upload")
                filled = marks.write_gradebook(given, column or None, out)
                said = [*filled.left_out, *filled.notes]
            else:
                raise GraderError("Choose the gradebook that you downloaded from your LMS.")
            self._exports[out.name] = out.read_bytes()
        return jsonify(download=f"{self.base}/export/{out.name}", said=said)

    def download(self, name: str) -> Response:
        content = self._exports.get(name) or abort(404)
        return send_file(io.BytesIO(content), as_attachment=True, download_name=name)

    def _refuse_strangers(self) -> None:
        """Another site can make a browser send a request here, even under that site's own name."""
        is_local = request.host.rpartition(":")[0] in _HOSTS or request.host in _HOSTS
        is_own = request.headers.get("Origin") in (None, f"http://{request.host}")
        is_own &= request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
        given = request.path.split("/")[1]
        if not (
            is_local and is_own and secrets.compare_digest(given.encode(), self.secret.encode())
        ):
            abort(403, "Open the address that `grader mark` printed. It is new at every start.")

    def _entry(self, id: str) -> Entry:
        return self.register.with_id(id) or abort(404, "There is no such student.")

    def _question(self, exercise: str, check: str) -> Question:
        if (exercise, check) not in self.register.asked():
            abort(404, "There is no such question.")
        return self.register.question((exercise, check))


def _group(question: Question, digest: str) -> Group:
    for group in (one for one in question.groups if one.digest == digest):
        return group
    raise actions.Clash("This answer has been replaced or settled meanwhile. Nothing was saved.")


def _form() -> actions.Form:
    if not request.is_json:
        abort(415)
    try:
        return msgspec.json.decode(request.get_data(), type=actions.Form)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GraderError(f"That cannot be saved: {error}.") from None


def _refusal(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    return Response(
        str(error), 409 if isinstance(error, actions.Clash) else 400, mimetype="text/plain"
    )


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
