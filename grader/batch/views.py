"""The files of a results folder that people read. Each is written only when it has changed."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader import atomic
from grader.batch import fingerprint
from grader.digest import digest
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.folder import VIEW_FOLDERS
from grader.gradebook.grade import grade
from grader.gradebook.records import History, Policy
from grader.gradebook.state import LastRun, Shown
from grader.reports import report
from grader.reports.classroom import Summary
from grader.reports.timeline import timeline
from grader.result import Result

# The result goes last, so that there is never one without its reports.
_FILES = ("feedback/{}.txt", "feedback/{}.html", "staff/{}.html", "results/{}.json")


class Views:
    def __init__(self, root: Path, digests: dict[str, str]) -> None:
        """`digests` says, for each student, what their files are known to show."""
        self.root, self.digests = root, dict(digests)
        self._renderer = fingerprint.of_views()
        for name in VIEW_FOLDERS:
            (root / name).mkdir(0o700, exist_ok=True)

    def show(self, result: Result, history: History, policy: Policy) -> None:
        who, events = history.person.student.id, timeline(history, policy)
        paths = self._paths(who)
        shown = digest(self._renderer, result, events)
        if self.digests.get(who) == shown and all(path.exists() for path in paths):
            return
        contents = (
            report.text(result),
            report.html(result),
            report.staff_html(result, events),
            msgspec.json.encode(result).decode(),
        )
        for path, content in zip(paths, contents, strict=True):
            atomic.update(path, content)
        self.digests[who] = shown

    def remove(self, who: str) -> None:
        for path in self._paths(who):
            path.unlink(missing_ok=True)
        self.digests.pop(who, None)

    def show_class(self, summary: Summary, notes: Sequence[str]) -> Shown:
        atomic.update(self.root / "gradebook.csv", summary.gradebook())
        atomic.update(self.root / "index.html", summary.page(notes))
        return Shown(
            digests=self.digests,
            totals={row.id: row.total for row in summary.rows},
            exercises=tuple(summary.maxima),
            notes=tuple(notes),
        )

    def _paths(self, who: str) -> list[Path]:
        return [self.root / name.format(who) for name in _FILES]


def refresh(root: Path, gradebook: Gradebook) -> None:
    """Bring the views up to date with decisions that were made outside a run."""
    last, policy = gradebook.state(Shown), gradebook.policy()
    views = Views(root, last.digests if gradebook.state(LastRun).finished else {})
    gradebook.keep_state(replace(last, digests={}))  # should this be cut short
    gradebook.commit()
    summary = Summary()
    for history in map(gradebook.history, gradebook.people()):
        if not is_dropped(history):
            result = grade(history, policy)
            views.show(result, history, policy)
            summary.add(result)
    gradebook.keep_state(views.show_class(summary, last.notes))
    gradebook.commit()
