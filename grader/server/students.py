"""A student's pages: their assignments, handing in, feedback, and asking for a second look."""

from datetime import datetime, timezone
from typing import Any

from flask import Response, abort, g, redirect, request

from grader.desk.app import as_json
from grader.gradebook.deciding import new_decision
from grader.gradebook.queries import exchanges
from grader.gradebook.records import Attempt, Query
from grader.reports import report
from grader.result import Result
from grader.server import accounts, handing_in
from grader.server.access import Route
from grader.server.handing_in import Arrival, Refusal
from grader.server.limits import MAX_QUERY, MAX_UPLOAD, MB, Limits
from grader.server.pages import page, wants_page
from grader.server.standing import Seen, Task
from grader.server.state import Server, history_of
from grader.student.submitting import Progress
from grader.text import printable

RECEIVED = "Statgrade-Received"  # a header that the server sets itself
WAIT = 2  # seconds for which a request waits for a verdict that is about to come


class Students:
    def __init__(self, server: Server, limits: Limits) -> None:
        self._server, self._limits = server, limits

    def routes(self) -> list[Route]:
        return [
            Route("student", "GET", "assignments/<name>/", self.assignment),
            Route("student", "GET", "assignments/<name>/mark", self.mark),
            Route("student", "POST", "assignments/<name>/mark", self.ask),
            Route("student", "POST", "hand-in", self.hand_in),
            Route("student", "GET", "attempts/<int:number>", self.attempt),
            Route("student", "POST", "link", self.new_link),
        ]

    def home(self) -> str:
        seen = self._server.seen_by(g.account.person)
        tasks = self._server.tasks(seen.whole, seen.policy).values()
        return page("home", seen.policy, tasks=tasks, seen=seen)

    def assignment(self, name: str) -> str:
        seen, task = self._opened(name)
        context = {"task": task, "seen": seen, "megabytes": MAX_UPLOAD // MB}
        return page("assignment", seen.policy, result=seen.mark(task.exercises), **context)

    def mark(self, name: str) -> str:
        seen, task = self._opened(name)
        result = seen.mark(task.exercises)
        context = report.context(result, staff=False, timeline=None)
        askable = _askable(result, seen)
        return page("mark", seen.policy, task=task, askable=askable, most=MAX_QUERY, **context)

    def ask(self, name: str) -> Any:
        seen, task = self._opened(name)
        about = request.form.get("check", "")
        words = printable(" ".join(request.form.get("why", "").split()))
        if about not in _askable(seen.mark(task.exercises), seen):
            raise Refusal("Choose a question that has a mark, and that you are not asking about.")
        if not 0 < len(words) <= MAX_QUERY:
            raise Refusal(f"Say why, in at most {MAX_QUERY:,} characters.")
        self._limits.queries.spend(g.account.handle)
        exercise, _, check = about.partition("/")
        with self._server.books.open(to_change=True) as gradebook:
            history = history_of(gradebook, g.account.person)
            made = new_decision(Query(exercise, check), [exercise], history, g.account.id, words)
            gradebook.add_decision(history, made)
        self._server.note_change()
        return redirect(f"{request.script_root}{request.path}#{exercise}", 303)

    def hand_in(self) -> Any:
        stamp = request.headers.get(RECEIVED, type=float)
        time = datetime.fromtimestamp(stamp, timezone.utc) if stamp else datetime.now(timezone.utc)
        self._limits.hand_ins.spend(g.account.handle)
        self._limits.uploads.spend(g.account.handle, request.content_length or 0)
        upload = handing_in.upload_of(_files())
        names, assignment = request.values.getlist("for"), request.values.get("assignment", "")
        attempt, remarks = handing_in.accept(
            self._server, g.account, Arrival(upload, names, assignment, time)
        )
        if wants_page() and not remarks:
            return redirect(f"{g.base}/attempts/{attempt.number}", 303)
        seen = self._server.seen_by(g.account.person)
        receipt = " ".join([handing_in.receipt(attempt, seen.whole, seen.policy), *remarks])
        if wants_page():
            return page("taken", seen.policy, attempt=attempt, receipt=receipt)
        place = self._server.queue.place(g.account.person, attempt.number) or 0
        return as_json(Progress(attempt.number, receipt, place), 201)

    def attempt(self, number: int) -> Response:
        """With its feedback, or else with its place in the queue."""
        person, queue = g.account.person, self._server.queue
        queue.wait_for(person, number, WAIT)
        place, seen = queue.place(person, number), self._server.seen_by(person)
        if not 0 < number <= len(seen.whole.attempts):
            abort(404, "You have no such attempt.")
        attempt = seen.whole.attempts[number - 1]
        tasks = self._server.tasks(seen.whole, seen.policy).values()
        own = [task for task in tasks if attempt in task.attempts]
        if own and all(task.state() == "waiting" for task in own):
            abort(404, "No such assignment has opened.")
        result = seen.feedback(attempt) if self._is_judged(attempt, seen) else None
        if not result and place is None:  # the course has changed since, or the server restarted
            queue.ask(person, number)
            place = queue.place(person, number)
        receipt = handing_in.receipt(attempt, seen.whole, seen.policy)
        progress = Progress(number, receipt, 0 if result else place or 0, result)
        if not wants_page():
            return as_json(progress)
        context = report.context(result, staff=False, timeline=None) if result else {}
        response = Response(page("attempt", seen.policy, progress=progress, tasks=own, **context))
        if not result:
            response.headers["Refresh"] = str(1 + int(progress.pause))
        return response

    def new_link(self) -> str:
        """For `grader submit`. It takes the place of the last that they made."""
        with self._server.store.open() as records:
            accounts.revoke(records, g.account, "own")
            key = accounts.new_key(records, g.account, "own")
        return page("link", link=accounts.link_to(self._server.url, key))

    def _opened(self, name: str) -> tuple[Seen, Task]:
        seen = self._server.seen_by(g.account.person)
        task = self._server.tasks(seen.whole, seen.policy).get(name)
        if task is None or task.state() == "waiting":
            abort(404, "No such assignment has opened.")
        return seen, task

    def _is_judged(self, attempt: Attempt, seen: Seen) -> bool:
        fingerprints = self._server.course.catalogue.fingerprints
        for name in fingerprints.keys() & attempt.exercises:
            verdict = seen.whole.verdicts.get((attempt.number, name))
            if not (verdict and verdict.result and verdict.fingerprint == fingerprints[name]):
                return False
        return True


def _files() -> dict[str, bytes] | bytes:
    if request.mimetype == "application/zip":
        return request.get_data()
    files = {}
    for file in (one for one in request.files.getlist("files") if one.filename):
        name = printable(file.filename or "").replace("\\", "/").rpartition("/")[2][-200:]
        if name in files:
            raise Refusal(f"Nothing was handed in, since two of the files are called {name}.")
        files[name] = file.read()
    return files


def _askable(result: Result, seen: Seen) -> dict[str, str]:
    """The checks about which they can ask now, as "exercise/check", each with its title."""
    found = {}
    for exercise in (one for one in result.exercises if one.started):
        asked = {one.check for one in exchanges(seen.history, exercise.name) if not one.answer}
        for check in exercise.checks:
            if check.name not in asked and not check.awaits_marker:
                title = f"{exercise.title}: {exercise.full_title(check)}"
                found[f"{exercise.name}/{check.name}"] = title
    return found
