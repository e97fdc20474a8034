"""What a student is told, and so where the no-leak rule lives.

Anything that student code produced is shown only if its worker was never given a secret input.
Public checks run before hidden ones for that reason. Practice runs get a fresh worker, and so do a
notebook's public checks that failed after an earlier question's hidden ones.
"""

import re
from collections.abc import Collection, Iterator
from hashlib import blake2b

from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.course.packages import is_provided
from grader.feedback import advice
from grader.feedback.evidence import describe, evidence_of
from grader.judge.checks import Check
from grader.judge.exchange import view
from grader.judge.outcome import Outcome, culprit
from grader.judge.remote import Remote
from grader.judge.work import Forbidden, Work
from grader.result import CheckResult, Evidence, Note, Status
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition
from grader.wire.protocol import Statement

MAX_NOTES = 10
_IMPORT = re.compile(
    r"from (\w+)[\w.]* import .*|import (\w[\w.]*(?: as \w+)?(?:, *\w[\w.]*(?: as \w+)?)*)"
)
FOR_STAFF = "Staff will look at this one."


def needs_rerun(outcome: Outcome) -> bool:
    """A hidden check's is its practice run. A public one has one if it came after a secret."""
    check = outcome.check
    if not check.hidden:
        return outcome.tainted and (outcome.status in ("failed", "error") or bool(outcome.figures))
    return (
        check.practice
        and outcome.status in ("failed", "error")
        and not isinstance(outcome.error, Forbidden)
    )


def bare_result(check: Check, status: Status) -> CheckResult:
    score = check.points if status == "passed" else 0
    return CheckResult(
        check.name,
        check.title,
        status,
        score,
        check.points,
        check.hidden,
        question=check.question,
        manual=check.manual,
    )


def check_result(outcome: Outcome, rerun: Outcome | None, work: Work) -> CheckResult:
    check, status = outcome.check, outcome.status
    shown, secret = evidence_of(outcome, work), None
    if outcome.excuse:
        shown, secret = Evidence(f"{outcome.excuse} {FOR_STAFF}"), shown
        secret = secret and replace(secret, message=f"{outcome.excuse} {secret.message}")
    elif check.manual:
        shown = Evidence("Staff will mark this.") if status == "review" else None
    elif isinstance(outcome.error, Forbidden):
        pass  # that is found in their source
    elif check.hidden:
        shown, secret = _from_hidden(outcome, rerun, work), shown
    elif outcome.tainted:
        shown, secret = (
            evidence_of(rerun, work) if rerun else _from_hidden(outcome, None, work),
            shown,
        )
    place = None
    if status != "passed" and outcome.exchanges:
        lines = definition(work.file.source, outcome.exchanges[0].function)
        place = work.file.place(lines[0]) if lines else None
    return replace(bare_result(check, status), evidence=shown, secret=secret, place=place)


def broken_check(check: CheckResult, cause: Evidence | None) -> CheckResult:
    cause = cause or Evidence()
    return replace(
        check,
        evidence=Evidence(f"This check is out of order, through no fault of yours. {FOR_STAFF}"),
        secret=replace(cause, message=f"The reference does not pass this check. {cause.message}"),
    )


def _from_hidden(graded: Outcome, practice: Outcome | None, work: Work) -> Evidence | None:
    if graded.status == "review":
        return Evidence(f"The grader could not decide whether this is right. {FOR_STAFF}")
    if graded.status in ("timeout", "missing") and isinstance(graded.error, Stopped):
        return Evidence(graded.error.message)
    if practice is None or practice.status == "review":
        return None
    if practice.status == "passed":
        return Evidence(advice=advice.PASSED_PRACTICE)
    return evidence_of(practice, work, pytest_text=False, discreet=_gives_away(graded, practice))


def _gives_away(graded: Outcome, practice: Outcome) -> bool:
    """Whether the right value of the practice run would also be right in the graded one."""
    failure, exchange = practice.error, culprit(practice)
    if not isinstance(failure, Failure):
        return False
    if failure.giveaway or not (exchange and exchange.arguments and any(view(exchange.arguments))):
        return True
    secret = graded.error
    return isinstance(secret, Failure) and failure.expected == secret.expected != ""


def load_notes(remote: Remote) -> list[Note]:
    work, notes = remote.work, []
    for statement, death in remote.skipped.items():
        file = work.submission.files.get(statement.file)
        place = file.place(statement.line) if file and statement.line > 0 else None
        notes.append(Note(f"This line {death.message}, and was skipped.", place, about_limit=True))
    if remote.unrun:
        notes.append(Note("After that, only the lines that your answers need were run."))
    problems = [
        problem
        for statement, problem in remote.loaded.problems
        if not _is_as_given(statement, work)
    ]
    for problem in problems[:MAX_NOTES]:
        text, trace, hint = describe(problem, work)
        what = "cell" if problem.builtin in ("SyntaxError", "IndentationError") else "line"
        what = what if trace and trace[0].cell else "line"
        text = f"This {what} failed and was skipped. {text.rstrip('.')}. {hint}".strip()
        notes.append(Note(text, trace[0] if trace else None))
    return notes


def _is_as_given(statement: Statement, work: Work) -> bool:
    """A notebook's own cells fail until the answers above them are right, which is no news."""
    is_main = statement.file == f"{work.exercise.name}.py"
    return is_main and work.layout.is_given(work.file.place(statement.line).cell)


def source_notes(work: Work, packages: Collection[str], noted: list[Note]) -> list[Note]:
    """What would cost marks later: a forbidden name, or a package that the course does not have."""
    notes = []
    for name in (*work.exercise.parameters, *work.exercise.variables):
        if use := work.forbidden.get(name):
            forbidden = Forbidden(name, use, work)
            notes.append(Note(forbidden.message, forbidden.place, costs_marks=True))
    paths = [*work.submission.files, *work.exercise.given_files]
    own = {part.removesuffix(".py") for path in paths for part in path.split("/")}
    for line, name in _imports(work.file.source):
        place = work.file.place(line)
        if (
            name not in own
            and not is_provided(name, packages)
            and all(one.place != place for one in noted)
        ):
            text = (
                f"`{name}` is not among the course's packages, so the marking machine may lack it."
            )
            notes.append(Note(text, place))
    return notes[:MAX_NOTES]


def _imports(source: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(source.split("\n"), 1):
        if found := _IMPORT.fullmatch(line.partition("#")[0].strip()):
            names = [found[1]] if found[1] else found[2].split(",")
            yield from ((number, re.split(r"[. ]", name.strip())[0]) for name in names)


def unrecognised(
    outcomes: list[Outcome], results: list[CheckResult], explained: set[str]
) -> dict[str, str]:
    """For each wrong function that no mistake explains, a digest that like answers share."""
    seen: dict[str, list[str]] = {}
    for outcome, result in zip(outcomes, results, strict=True):
        exchange, evidence = culprit(outcome), result.secret or result.evidence
        if outcome.status == "failed" and evidence and exchange:
            seen.setdefault(exchange.function, []).append(
                f"{result.name} {evidence.message} {evidence.got}"
            )
    return {
        function: blake2b("\n".join(lines).encode(), digest_size=8).hexdigest()
        for function, lines in seen.items()
        if function not in explained
    }
