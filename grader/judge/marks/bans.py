"""An answer that was seen to reach for a forbidden name earns nothing, in any of its checks."""

import ast
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader.judge.calls.classes import raised_by_student
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.work import Work
from grader.result import Place
from grader.sandbox.interruptions import Stopped
from grader.submissions.program import END
from grader.wire.protocol import Raised

Key = tuple[str, int]  # a name, and the line above which it was looked at


class Forbidden(Stopped):
    """It holds nothing that a secret worker chose, but for which of the course's bans it broke."""

    def __init__(self, name: str, ban: str, place: Place | None) -> None:
        message = f"`{name}` uses `{ban}`, which this exercise forbids, so it earns nothing."
        super().__init__("failed", message)
        self.place = place


def with_bans(outcomes: Sequence[Outcome], work: Work) -> list[Outcome]:
    found: dict[Key, Forbidden] = {}
    for outcome in outcomes if work.exercise.forbid else ():
        for name, raised in _uses(outcome, work):
            if raised.ban in work.exercise.forbid and (name, outcome.until) not in found:
                place = _place(name, raised, outcome, work)
                found[name, outcome.until] = Forbidden(name, raised.ban, place)
    marked = []
    for outcome in outcomes:
        keys = [(name, outcome.until) for name in sorted(outcome.names)]
        error = next((found[key] for key in keys if key in found), None)
        marked.append(
            replace(outcome, status="failed", error=error, doubt="") if error else outcome
        )
    return marked


def mention(name: str, ban: str, work: Work, until: int = END) -> Place | None:
    """The first line that the answer needs and that seems to use this ban. It decides no mark."""
    word = ban.rpartition(".")[2]
    own = {name for step in work.program.steps if not step.is_import for name in step.binds}
    for step in filter(work.is_written, work.program.needed_by([work.own_name(name)], until)):
        is_global = word in (step.reads.now | step.reads.later) - own
        for node in ast.walk(step.node):
            is_name = isinstance(node, ast.Name) and is_global and node.id == word
            is_attribute = isinstance(node, ast.Attribute) and "." in ban and node.attr == word
            if isinstance(node, ast.expr) and (is_name or is_attribute):
                return work.submission.files[step.file].place(node.lineno)
    return None


def _uses(outcome: Outcome, work: Work) -> Iterator[tuple[str, Raised]]:
    """In a call, or in a line that had to be left out and that a failing answer needed."""
    yield from ((call.function, call.raised) for call in outcome.exchanges if call.raised)
    problems = outcome.loading.problems(work)
    if outcome.status == "passed" or not any(problem.ban for problem in problems.values()):
        return
    for name in sorted(outcome.names):
        own = [work.own_name(name)]
        sources = work.program.sources(own, outcome.until, failed=problems, surely=True)
        # A line that a later one has made good is only a draft.
        ran = [source for source in sources if source.step not in problems]
        needed = {
            step
            for variable, step in sources
            if not any(one.name == variable and one.step.line > step.line for one in ran)
        }
        yield from ((name, raised) for step, raised in problems.items() if step in needed)
    if raised := raised_by_student(outcome.error):
        yield outcome.exchanges[-1].function, raised


def _place(name: str, raised: Raised, outcome: Outcome, work: Work) -> Place | None:
    files = work.submission.files
    if isinstance(outcome, PublicOutcome) and raised.frames and raised.frames[-1][0] in files:
        file, line = raised.frames[-1]
        return files[file].place(line)
    return mention(name, raised.ban, work, outcome.until)
