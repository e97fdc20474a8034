"""What a student is told, and so where the no-leak rule lives.

Anything that student code produced is shown only if its worker was never given a secret input.
Public checks run before hidden ones for that reason, and practice runs get a fresh worker.
"""

from hashlib import blake2b

from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.feedback import advice
from grader.feedback.evidence import culprit, describe, evidence_of, view
from grader.judge.outcome import Outcome
from grader.judge.remote import SKIPS_BEFORE_DEFINITIONS_ONLY, Remote, Work
from grader.result import CheckResult, Evidence, Note
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition
from grader.wire.protocol import Loaded

MAX_NOTES = 10
FOR_STAFF = "Staff will look at this one."


def needs_practice(outcome: Outcome) -> bool:
    check = outcome.check
    return check.hidden and check.practice and outcome.status in ("failed", "error")


def check_result(outcome: Outcome, practice: Outcome | None, work: Work) -> CheckResult:
    check, status = outcome.check, outcome.status
    shown, secret = evidence_of(outcome, work), None
    if check.hidden:
        shown, secret = _from_hidden(outcome, practice, work), shown
    score = check.points if status == "passed" else 0
    place = None
    if status != "passed" and outcome.exchanges:
        file = work.submission.files[f"{work.exercise.name}.py"]
        lines = definition(file.content.decode(errors="replace"), outcome.exchanges[0].function)
        place = file.place(lines[0]) if lines else None
    return CheckResult(
        check.name, check.title, status, score, check.points, check.hidden, shown, secret, place
    )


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


def load_notes(remote: Remote, loaded: Loaded) -> list[Note]:
    work, notes = remote.work, []
    for (name, line), death in remote.skipped.items():
        file = work.submission.files.get(name)
        place = file.place(line) if file and line > 0 else None
        notes.append(Note(f"This line {death.message}, and was skipped.", place, about_limit=True))
    if len(remote.skipped) >= SKIPS_BEFORE_DEFINITIONS_ONLY:
        notes.append(Note("Below those lines, only definitions were run."))
    for problem in loaded.problems[:MAX_NOTES]:
        text, trace, hint = describe(problem, work)
        what = "cell" if problem.builtin in ("SyntaxError", "IndentationError") else "line"
        what = what if trace and trace[0].cell else "line"
        text = f"This {what} failed and was skipped. {text.rstrip('.')}. {hint}".strip()
        notes.append(Note(text, trace[0] if trace else None))
    return notes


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
