"""An assignment's site, in which a student works, and the drafts that follow them about."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from flask import Response, abort, g, redirect, request, send_file, send_from_directory
from msgspec import Meta, Struct

from grader.desk.app import as_json
from grader.digest import digest
from grader.gradebook.records import EVERYONE, History
from grader.server.access import Route
from grader.server.handing_in import Refusal
from grader.server.limits import MAX_DRAFT
from grader.server.pages import page
from grader.server.standing import Task
from grader.server.state import Server
from grader.server.store import Records

YEAR = 365 * 24 * 3600


class Draft(Struct, frozen=True):
    code: Annotated[str, Meta(max_length=MAX_DRAFT)]
    version: int = 0  # when it is sent, the one that it was written from


class Working:
    """Staff can try any site, also before it opens. They have the first variant."""

    def __init__(self, server: Server) -> None:
        self._server = server

    def routes(self) -> list[Route]:
        site = "assignments/<name>/site/"
        return [
            Route("signed in", "GET", site + "drafts", self.drafts),
            Route("signed in", "POST", site + "drafts/<exercise>", self.keep_draft),
            Route("signed in", "GET", site + "<path:file>", self.file),
            Route("anyone", "GET", "python/<version>/<file>", self.python),
        ]

    def file(self, name: str, file: str) -> Any:
        task, sites = self._task(name), self._server.course.sites
        assets = sites.assets()
        if assets.done() and (path := assets.result().paths.get(file)):
            if file.startswith("python/") and path.suffix in (".wasm", ".zip"):
                # These are large, so all assignments share one copy in the browser's cache.
                version, own = _version_of(path), file.removeprefix("python/")
                return redirect(f"{request.script_root}/python/{version}/{own}")
            return send_file(path)
        if g.account.person:
            variants = self._server.variants(g.account, task)
        else:
            variants = dict.fromkeys(self._server.course.catalogue.pools.keys() & task.exercises, 1)
        if folder := sites.folder(task.exercises, variants):
            return send_from_directory(folder.absolute(), file)
        said = "This assignment's pages are being made. They will appear by themselves."
        return Response(page("message", task.policy, said=said), 503, {"Refresh": "3"})

    def python(self, version: str, file: str) -> Response:
        assets = self._server.course.sites.assets()
        path = assets.result().paths.get(f"python/{file}") if assets.done() else None
        if not (path and version == _version_of(path)):
            abort(404)
        return send_file(path, max_age=YEAR)

    def drafts(self, name: str) -> Response:
        """`owner` keeps apart, in one browser, the work of those who share it."""
        names = self._task(name).exercises
        with self._server.store.open() as records:
            drafts = {one: self._draft(records, one) for one in names}
        owner = digest(self._server.url, g.account.handle, g.account.id)[:16]
        found = {one: draft for one, draft in drafts.items() if draft}
        return as_json({"owner": owner, "drafts": found})

    def keep_draft(self, name: str, exercise: str) -> Response:
        """One that was written from an older version is sent back with the newer."""
        # The tab may have been open since before the exercise was renamed.
        exercise = self._server.course.catalogue.course.former_names.get(exercise, exercise)
        if exercise not in self._task(name).exercises:
            abort(404, "There is no such exercise.")
        try:
            sent = msgspec.json.decode(request.get_data(), type=Draft)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Refusal(f"That draft cannot be kept: {error}.") from None
        with self._server.store.open() as records:
            kept = self._draft(records, exercise)
            if kept and kept.version != sent.version and kept.code != sent.code:
                return as_json(kept, 409)
            draft = Draft(sent.code, kept.version + 1 if kept else 1)
            records.put(_key(exercise), draft)
        return as_json(draft)

    def _draft(self, records: Records, exercise: str) -> Draft | None:
        """It may have been written before the exercise was renamed."""
        former = self._server.course.catalogue.course.former_names
        names = [exercise, *(old for old in reversed(former) if former[old] == exercise)]
        return next(filter(None, (records.get(Draft, _key(name)) for name in names)), None)

    def _task(self, name: str) -> Task:
        with self._server.books.open() as gradebook:
            person = gradebook.person(g.account.person)
            history = gradebook.history_without_verdicts(person) if person else History(EVERYONE)
            task = self._server.tasks(history, gradebook.policy()).get(name)
        if task is None or (g.account.role == "student" and task.state() == "waiting"):
            abort(404, "No such assignment has opened.")
        return task


def _key(exercise: str) -> str:
    return f"{g.account.handle} {exercise}"


def _version_of(path: Path) -> str:
    """Its folder in the cache is named for what it was made from."""
    return digest(path.parent.name)[:16]
