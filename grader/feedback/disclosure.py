"""What a student is told, and so where the no-leak rule lives.

Anything that student code produced is shown only if its worker was never given a secret input.
Public checks run before hidden ones for that reason. Practice runs get a fresh worker, and so do a
notebook's public checks that failed after an earlier question's hidden ones.
"""

from hashlib import blake2b

from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.feedback import advice
from grader.feedback.evidence import evidence_of, whole_call
from grader.judge.calls.exchange import view
from grader.judge.marks.blame import Blame
from grader.judge.outcome import Outcome, culprit
from grader.judge.suite.checks import Check
from grader.judge.work import Forbidden, Work
from grader.result import CheckResult, Evidence, Status, total
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition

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


def check_result(
    outcome: Outcome, rerun: Outcome | None, work: Work, blame: Blame, is_final: bool
) -> CheckResult:
    check = outcome.check
    if follows := blame.follows.get(check.name):
        return replace(bare_result(check, "passed"), follows=follows)
    shown, secret = _evidence(outcome, rerun, work)
    if check.name in blame.undecided:
        shown = Evidence(f"This uses a wrong answer, and could not be run without it. {FOR_STAFF}")
        return replace(bare_result(check, "review"), evidence=shown, secret=secret)
    if is_final and isinstance(outcome.error, Failure) and outcome.is_wrong_choice:
        shown = Evidence(outcome.error.discreet, advice=outcome.error.explanation)
    first = blame.waiting.get(check.name)
    failing = culprit(outcome) if first else None
    if first and blame.blamed[check.name] == first and (not failing or failing.function != first):
        advice = f"This uses `{first}`, which is not right yet. Mend that first."
        shown = replace(shown or Evidence(), advice=advice)
    result = replace(bare_result(check, outcome.status), evidence=shown, secret=secret)
    if outcome.status == "failed" and isinstance(outcome.error, Failure):
        result = replace(result, score=total([round(check.points * outcome.error.credit, 2)]))
    if is_final:
        result = replace(result, exhibit=outcome.exhibit, whole_call=whole_call(outcome))
    if outcome.status == "passed" or not outcome.exchanges:
        return result
    call = outcome.exchanges[-1 if outcome.status == "missing" else 0]
    name = blame.blamed.get(check.name, call.function)
    lines = definition(work.file.source, name)
    return replace(result, function=name, place=work.file.place(lines[0])) if lines else result


def _evidence(
    outcome: Outcome, rerun: Outcome | None, work: Work
) -> tuple[Evidence | None, Evidence | None]:
    """For the student, and for staff alone."""
    seen = evidence_of(outcome, work)
    if outcome.excuse:
        secret = seen and replace(seen, message=f"{outcome.excuse} {seen.message}")
        return Evidence(f"{outcome.excuse} {FOR_STAFF}"), secret
    if outcome.check.manual:
        return Evidence("Staff will mark this.") if outcome.status == "review" else None, None
    if isinstance(outcome.error, Forbidden):  # that is found in their source
        return seen, None
    if outcome.check.hidden:
        return _from_hidden(outcome, rerun, work), seen
    if outcome.tainted:
        return evidence_of(rerun, work) if rerun else _from_hidden(outcome, None, work), seen
    return seen, None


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
    shown = practice.smaller or practice
    return evidence_of(shown, work, pytest_text=False, discreet=gives_away(graded, shown))


def gives_away(graded: Outcome, practice: Outcome) -> bool:
    """Whether the right value of the practice run would also be right in the graded one."""
    failure, exchange = practice.error, culprit(practice)
    if not isinstance(failure, Failure):
        return False
    if failure.working:  # it is told nothing but what its own lines come to
        return False
    if failure.giveaway or not (exchange and exchange.arguments and any(view(exchange.arguments))):
        return True
    secret = graded.error
    return isinstance(secret, Failure) and failure.expected == secret.expected != ""


def unrecognised(
    outcomes: list[Outcome], results: dict[str, CheckResult], explained: set[str]
) -> dict[str, str]:
    """For each wrong function that no mistake explains, a digest that like answers share."""
    seen: dict[str, list[str]] = {}
    for outcome in outcomes:
        result = results[outcome.check.name]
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
