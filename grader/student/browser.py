"""The engine as a course's site runs it, in a web worker."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from grader.course.course import load_course
from grader.course.exercise import Exercise
from grader.engine import Judge
from grader.reports import report
from grader.result import ExerciseResult, Place, Result
from grader.sandbox.local import LocalSource, Overrun
from grader.student import hints, snippets, work
from grader.submissions.submission import File, Submission, definition
from grader.text import as_source

MAX_LINES = 20


class Flag(msgspec.Struct):
    """A line for the editor to mark."""

    line: int
    message: str
    is_error: bool


class Feedback(msgspec.Struct):
    page: str
    advice: str  # where the checks have nothing to say, or cannot say where
    printed: str
    flags: list[Flag]
    hint_for: str
    standing: str  # "done", "begun", or nothing
    result: Result


class Checker:
    def __init__(self, root: str, on_call: Callable[[float], None]) -> None:
        self._course, self._launcher = load_course(Path(root)), LocalSource(on_call)
        self._judges: dict[str, Judge] = {}

    def prepare(self, name: str) -> Judge:
        """Collect an exercise's checks, while its statement is being read."""
        if name not in self._judges:
            self._judges[name] = Judge(self._course, [self._course.one(name)], self._launcher)
        return self._judges[name]

    def check(self, name: str, source: str) -> Iterator[str]:
        """Feedback as JSON, and then again if a line is found to point at."""
        judge, file = self.prepare(name), f"{name}.py"
        submission = Submission({file: File(as_source(source), file)})
        self._launcher.printed, self._launcher.overrun = "", None
        for result in work.verdict_then_clues(judge, submission, judge.exercises):
            [marked] = result.exercises
            overrun = self._launcher.overrun
            pointer = _pointer(judge.exercises[0], source, marked, overrun)
            feedback = Feedback(
                page=report.html(result, "marks.html"),
                advice=f"Line {pointer.line}: {pointer.message}" if pointer else "",
                printed=_first_lines(overrun.printed if overrun else self._launcher.printed),
                flags=[*_flags(marked), *filter(None, [pointer])],
                hint_for=hints.in_need(judge.exercises[0], marked),
                standing="done" if marked.is_done else "begun" if marked.started else "",
                result=result,
            )
            yield msgspec.json.encode(feedback).decode()
            if overrun:  # the search for a line would wait for the same loop
                return

    def run(self, blocks: str) -> str:
        """The output of the last of a lesson's blocks of code, which are given as JSON."""
        self._launcher.on_call(snippets.SECONDS)
        return snippets.output_of_last(msgspec.json.decode(blocks, type=list[str]))


def _pointer(
    exercise: Exercise, source: str, marked: ExerciseResult, overrun: Overrun | None
) -> Flag | None:
    if overrun and overrun.line:
        return Flag(overrun.line, "this loop was stopped. Does anything bring it to an end?", True)
    for name in () if marked.started else (*exercise.parameters, *exercise.variables):
        if lines := definition(source, name):
            return Flag(
                lines[0], f"nothing is written yet. Begin with {name}, and check again.", False
            )
    return None


def _first_lines(text: str) -> str:
    lines = text.rstrip().split("\n")
    return "\n".join(lines[:MAX_LINES] + (["[the rest was cut]"] if lines[MAX_LINES:] else []))


def _flags(marked: ExerciseResult) -> Iterator[Flag]:
    said: dict[Place, tuple[str, bool]] = {}
    said |= {note.place: (note.text, False) for note in marked.notes if note.place}
    seen = [check.evidence for check in marked.checks if check.evidence]
    said |= {one.trace[-1]: (one.message, True) for one in seen if one.trace}
    said |= {clue.place: (clue.message, False) for clue in marked.clues if clue.place}
    return (Flag(place.line, *rest) for place, rest in said.items())
