"""The desk's addresses. `grader mark` and `grader serve` each say who may reach them."""

import contextlib
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from flask import Response, abort, g, jsonify, redirect, request, send_file
from msgspec.structs import replace
from werkzeug.exceptions import HTTPException

from grader.batch import views
from grader.batch.similar import similar
from grader.desk import actions, class_actions, exports, originals
from grader.desk.entries import Entry
from grader.desk.holds import Holds
from grader.desk.pages import Pages
from grader.desk.questions import Question
from grader.desk.register import Register
from grader.digest import digest
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.database import Gradebook
from grader.gradebook.folder import DATABASE, views_lock
from grader.resources import FONT, TEMPLATES
from grader.similarity.pairs import Pair

MAX_REQUEST = 20 * 2**20
_SCRIPTS = ("desk", "forms", "keys", "marking", "server", "table", "unsaved", "unsent")
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


Route = tuple[str, str, Callable[..., Any]]  # a method, a path and a view


class Desk:
    def __init__(
        self, root: Path, on_change: Callable[[], None], earlier: Sequence[Path] = ()
    ) -> None:
        self.root, self.on_change = root.resolve(), on_change
        self.register, self.holds = Register(), Holds()
        self._turn = threading.Lock()
        self._changes = self._changes_shown = 0  # made here, and of those, in the folder's views
        self._earlier = earlier
        self._pairs: tuple[object, list[Pair]] = (None, [])  # with the version that they are of
        self._exports: dict[tuple[str, str], bytes] = {}  # by who made each, and its name

    def markers_routes(self) -> list[Route]:
        question = "questions/<exercise>/<check>/"
        return [
            ("GET", "", self.home),
            ("GET", "index.html", self.class_page),
            ("GET", "<any('gradebook.csv', 'math.woff2'):name>", self.file),
            ("GET", f"<any{_SCRIPTS}:name>.js", self.script),
            ("GET", "<any(staff, feedback):kind>/<id>.html", self.student),
            ("GET", "staff/<id>/attempts/<int:number>", self.original),
            ("POST", "staff/<id>/<any(score, file, reply):kind>", self.decide),
            ("GET", question, self.marking),
            ("GET", question + "all", self.overview),
            ("GET", question + "<digest>", self.marking),
            ("POST", question + "visit", self.visit),
            ("POST", question + "rubric", self.change_rubric),
            ("POST", question + "<digest>", self.mark),
            ("POST", "leave", self.leave),
            ("GET", "reviews/<cause>", self.review),
            ("POST", "reviews/<cause>", self.settle),
        ]

    def instructors_routes(self) -> list[Route]:
        return [
            ("POST", "staff/<id>/extension", self.extend),
            ("GET", "similar/", self.similar),
            ("GET", "similar/<pair>", self.pair),
            ("GET", "class/", self.whole_class),
            ("POST", "class/<any(waiver, extension):kind>", self.decide_for_many),
            ("POST", "export", self.export),
            ("GET", "export/<name>", self.download),
        ]

    @property
    def pages(self) -> Pages:
        book = digest(str(self.root), g.visitor.name) if g.visitor.name else digest(str(self.root))
        return Pages(g.visitor, book, self.register, self.holds)

    def note_change(self) -> None:
        self._changes += 1
        self.on_change()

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
            self.note_change()

    def refresh_views(self) -> None:
        with views_lock(self.root), database.reopened(self.root / DATABASE) as gradebook:
            changes = self._changes
            views.refresh(self.root, gradebook)
            self._changes_shown = changes

    def home(self) -> str:
        with self.gradebook():
            return self.pages.home()

    def class_page(self) -> str:
        """The folder's own file, in which the links to the desk now show."""
        if self._changes_shown < self._changes:
            self.refresh_views()
        path = self.root / "index.html"
        text = path.read_text("utf-8") if path.exists() else abort(404)
        return text.replace('<body class="statgrade', '<body class="served statgrade', 1)

    def file(self, name: str) -> Response:
        path = FONT if name == FONT.name else self.root / name
        return send_file(path) if path.exists() else abort(404)

    def script(self, name: str) -> Response:
        folder = TEMPLATES if name == "table" else TEMPLATES / "desk"
        return send_file(folder / f"{name}.js", "text/javascript")

    def student(self, kind: str, id: str) -> str:
        with self.gradebook() as gradebook:
            history = gradebook.history(self._entry(id).person)
            return self.pages.student(history, for_staff=kind == "staff")

    def original(self, id: str, number: int) -> Response:
        with self.gradebook() as gradebook:
            history = gradebook.history_without_verdicts(self._entry(id).person)
            return originals.download(gradebook, history, number, request.args.get("file", ""))

    def decide(self, id: str, kind: str) -> Response:
        form = _form()
        if form.exercises and not g.visitor.is_instructor:
            abort(403, "Only an instructor can decide a whole assignment.")
        with self.gradebook(to_change=True) as gradebook:
            actions.decide(gradebook, self.register, self._entry(id), kind, form)
        return jsonify()

    def extend(self, id: str) -> Response:
        return self.decide(id, "extension")

    def marking(self, exercise: str, check: str, digest: str = "") -> str:
        """With no answer on it yet. Its script asks for one, and says for whom."""
        with self.gradebook():
            return self.pages.marking(self._question(exercise, check), digest)

    def visit(self, exercise: str, check: str) -> str:
        form = _form()
        with self.gradebook() as gradebook:
            question = self._question(exercise, check)
            group = self.holds.move(question, form.page, form.marker, form.move, form.answer)
            is_shown = "shown" in request.args  # the page has the answer, and wants only the news
            history = (
                gradebook.history(group.members[0][0].person) if group and not is_shown else None
            )
            return self.pages.visit(question, group, history, form)

    def leave(self) -> Response:
        form = _form()
        with self._turn:
            self.holds.release(form.page)
        return jsonify()

    def overview(self, exercise: str, check: str) -> str:
        with self.gradebook() as gradebook:
            return self.pages.overview(self._question(exercise, check), gradebook.rubric_changes())

    def mark(self, exercise: str, check: str, digest: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            question = self._question(exercise, check)
            group = question.group(digest)
            if group is None:
                raise GraderError("The student has replaced this answer meanwhile.")
            actions.mark(gradebook, self.register, question, group, form)
            question = self._question(exercise, check)
            return as_json(question.saved(question.group(digest) or group))

    def change_rubric(self, exercise: str, check: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            return as_json(actions.change_rubric(gradebook, self._question(exercise, check), form))

    def review(self, cause: str) -> Any:
        with self.gradebook() as gradebook:
            shared = self.register.reviews().get(cause)
            if shared is None:
                return redirect(f"{g.visitor.base}/#reviews")
            histories = (gradebook.history(entry.person) for entry in shared.entries)
            return self.pages.review(shared.review, histories)

    def settle(self, cause: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            shared = self.register.reviews().get(cause)
            if shared is None:
                raise GraderError("These have all been settled meanwhile.")
            actions.settle(gradebook, self.register, shared.review, form)
        return jsonify()

    def similar(self) -> str:
        return self.pages.similar(self._similar_pairs())

    def pair(self, pair: str) -> str:
        pairs = self._similar_pairs()
        keys = [digest(one.exercise, one.ids) for one in pairs]
        return self.pages.pair(pairs, keys.index(pair)) if pair in keys else abort(404)

    def _similar_pairs(self) -> list[Pair]:
        with self.gradebook():
            version = self.register.version_of_work
        if self._pairs[0] != version:
            self._pairs = version, similar(self.root, earlier=self._earlier)
        return self._pairs[1]

    def whole_class(self) -> str:
        with self.gradebook():
            return self.pages.whole_class()

    def decide_for_many(self, kind: str) -> Response:
        form = _form()
        with self.gradebook(to_change=True) as gradebook:
            act = class_actions.waive if kind == "waiver" else class_actions.extend
            act(gradebook, self.register, form)
        return jsonify()

    def export(self) -> Response:
        exercises, _, assignment = request.form.get("exercises", "").partition("/")
        names = [assignment] if assignment else exercises.split()
        column = request.form.get("column", "")
        if request.form.get("feedback"):
            made = exports.feedback(self.root, names)
        else:
            sheet, zeros = request.files.get("gradebook"), "zeros" in request.form
            made = exports.gradebook(self.root, names, sheet, column, zero_missing=zeros)
        self._exports[g.visitor.name, made.name] = made.content
        return jsonify(
            download=f"{g.visitor.base}/export/{made.name}", said=made.said, columns=made.columns
        )

    def download(self, name: str) -> Response:
        content = self._exports.get((g.visitor.name, name)) or abort(404)
        return send_file(io.BytesIO(content), as_attachment=True, download_name=name)

    def _entry(self, id: str) -> Entry:
        return self.register.with_id(id) or abort(404, "There is no such student.")

    def _question(self, exercise: str, check: str) -> Question:
        if (exercise, check) not in self.register.asked():
            abort(404, "There is no such question.")
        return self.register.question((exercise, check))


def as_json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, mimetype="application/json")


def _form() -> actions.Form:
    if not request.is_json:
        abort(415)
    try:
        form = msgspec.json.decode(request.get_data(), type=actions.Form)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GraderError(f"That cannot be saved: {error}.") from None
    return replace(form, by=g.visitor.name or form.by)


def refusal(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    if isinstance(error, actions.Clash):
        return as_json({"message": str(error), "theirs": error.theirs}, 409)
    return Response(str(error), 400, mimetype="text/plain")


def is_from_own_page(*origins: str) -> bool:
    """Another site can make a browser send a request here."""
    is_own = request.headers.get("Origin") in (None, f"http://{request.host}", *origins)
    return is_own and request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
