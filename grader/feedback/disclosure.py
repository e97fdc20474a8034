"""What a student is told, and so where the no-leak rule lives.

Anything that student code produced is shown only from a PublicOutcome. Public checks run before
hidden ones for that reason. Practice runs get a fresh worker, and so do a notebook's public checks
that failed after an earlier question's hidden ones.
"""

import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.feedback import advice
from grader.feedback.evidence import describe, evidence_of, whole_call
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.exchange import view
from grader.judge.marks.bans import Forbidden
from grader.judge.marks.blame import Blame
from grader.judge.marks.excuses import is_of_the_machine
from grader.judge.marks.marking import Mark, unrun
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.work import Work
from grader.result import CheckResult, Evidence
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition

FOR_STAFF = "Staff will look at this one."


class Rerun(NamedTuple):
    """A check that was run again so that it can be shown."""

    outcome: PublicOutcome
    smaller: PublicOutcome | None = None  # the same failure on a small input, to be shown instead


def needs_rerun(mark: Mark) -> bool:
    """A hidden check's is its practice run. A public one has one if it came after a secret."""
    outcome, has_failed = mark.outcome, mark.result.status in ("failed", "error")
    if isinstance(outcome.error, Forbidden) or mark.result.follows:
        return False
    if outcome.check.hidden:
        return outcome.check.practice and has_failed
    return not isinstance(outcome, PublicOutcome) and (has_failed or bool(outcome.figures))


def explained(
    mark: Mark, rerun: Rerun | None, work: Work, blame: Blame, is_final: bool
) -> CheckResult:
    result, outcome = mark.result, mark.outcome
    if result.follows:
        return result
    shown, secret = _evidence(mark, rerun, work)
    if (
        is_final
        and isinstance(outcome.error, Failure)
        and outcome.is_wrong_choice
        and not mark.doubt
    ):
        shown = Evidence(
            outcome.error.discreet, advice=outcome.error.explanation, advice_is_final=True
        )
    first = None if mark.doubt else blame.waiting.get(result.name)
    is_first_judged = outcome.judged and outcome.judged.function == first
    if first and blame.blamed[result.name] == first and not is_first_judged:
        mend_first = f"This uses `{first}`, which is not right yet. Mend that first."
        shown = replace(shown or Evidence(), advice=mend_first)
    result = replace(result, evidence=shown, secret=secret, cause=_cause(mark, work))
    if is_final:
        result = replace(result, exhibit=outcome.exhibit, whole_call=whole_call(outcome))
    if outcome.status == "passed" or not outcome.exchanges:
        return result
    call = outcome.exchanges[-1 if outcome.status == "missing" else 0]
    name = blame.blamed.get(result.name, call.function)
    lines = definition(work.file.source, work.own_name(name))
    return replace(result, function=name, place=work.file.place(lines[0])) if lines else result


def broken_check(outcome: Outcome, reference: Work) -> CheckResult:
    """`outcome` is the reference's own."""
    seen = evidence_of(outcome, reference) or Evidence()
    # One line that fails at its top can be behind any number of errors further down.
    faults = [describe(problem, reference)[0] for _, problem in outcome.loading.loaded.problems]
    first = faults[0] if faults and outcome.status != "failed" else seen.message
    cause = f"The reference does not pass: {first.rstrip('.')}. Mend the course, and grade again."
    return replace(
        unrun(outcome.check, "review"),
        evidence=Evidence(f"This check is out of order, through no fault of yours. {FOR_STAFF}"),
        secret=replace(seen, message=f"The reference does not pass this check. {seen.message}"),
        cause=cause,
    )


def _cause(mark: Mark, work: Work) -> str:
    """Of a review, for staff: with what the machine said, and what they can do."""
    if not mark.doubt:
        return ""
    raised = [*mark.outcome.loading.problems(work).values(), raised_by_student(mark.outcome.error)]
    faults = [describe(one, work)[0] for one in raised if one and is_of_the_machine(one)]
    if not faults:
        return f"{mark.doubt} Look at the work, and set its mark."
    return f"{mark.doubt} ({faults[0]}) Supply what is lacking and grade again, or set the mark."


def _evidence(
    mark: Mark, rerun: Rerun | None, work: Work
) -> tuple[Evidence | None, Evidence | None]:
    """For the student, and for staff alone."""
    outcome = mark.outcome
    if outcome.check.manual:
        return Evidence("Staff will mark this.") if outcome.status == "review" else None, None
    if isinstance(outcome.error, Forbidden):
        return Evidence(
            outcome.error.message, trace=tuple(filter(None, [outcome.error.place]))
        ), None
    seen = evidence_of(outcome, work)
    is_public = isinstance(outcome, PublicOutcome) and not outcome.check.hidden
    if mark.doubt and seen and is_public:
        return replace(seen, advice=f"{mark.doubt} {FOR_STAFF}"), None
    if mark.doubt:
        secret = seen and replace(seen, message=f"{mark.doubt} {seen.message}")
        return Evidence(f"{mark.doubt} {FOR_STAFF}"), secret
    if is_public:
        return seen, None
    if rerun and not outcome.check.hidden:
        return evidence_of(rerun.outcome, work), seen
    return _from_secret(outcome, rerun, work), seen


def _from_secret(graded: Outcome, practice: Rerun | None, work: Work) -> Evidence | None:
    """Of the graded run it tells only what the judge itself has said."""
    if graded.status == "review":
        return Evidence(f"The grader could not decide whether this is right. {FOR_STAFF}")
    if graded.status in ("timeout", "missing") and isinstance(graded.error, Stopped):
        return Evidence(graded.error.message)
    if practice is None or practice.outcome.status == "review":
        return None
    if practice.outcome.status == "passed":
        return Evidence(advice=advice.PASSED_PRACTICE)
    shown = practice.smaller or practice.outcome
    return evidence_of(shown, work, pytest_text=False, discreet=gives_away(graded, shown))


def gives_away(graded: Outcome, practice: Outcome) -> bool:
    """Whether the right value of the practice run would also be right in the graded one."""
    failure, call = practice.error, practice.judged
    if not isinstance(failure, Failure):
        return False
    if failure.working:  # it is told nothing but what its own lines come to
        return False
    if failure.giveaway or not (call and call.arguments and any(view(call.arguments))):
        return True
    secret = graded.error
    return isinstance(secret, Failure) and failure.expected == secret.expected != ""


def unrecognised(
    outcomes: Sequence[Outcome], results: dict[str, CheckResult], explained: set[str]
) -> dict[str, str]:
    """For each wrong function that no mistake explains, a digest that like answers share."""
    seen: dict[str, list[str]] = {}
    for outcome in outcomes:
        result = results[outcome.check.name]
        evidence = result.secret or result.evidence
        if result.status == "failed" and evidence and outcome.judged:
            seen.setdefault(outcome.judged.function, []).append(
                f"{result.name} {evidence.message} {evidence.got}"
            )
    return {
        function: blake2b("\n".join(lines).encode(), digest_size=8).hexdigest()
        for function, lines in seen.items()
        if function not in explained
    }


def without_seeds(result: CheckResult, pinned: Mapping[str, object]) -> CheckResult:
    """A public check may hand the secret value of a seed's variable to the student's function."""
    result = replace(result, as_run=result.as_run and without_seeds(result.as_run, pinned))
    if result.evidence is None:
        return result
    secrets = {str(value): name for name, value in pinned.items() if len(str(value)) > 3}

    def masked(text: str) -> str:
        return re.sub(
            r"(?<![\w.])\d+(?!\.?\w)", lambda found: secrets.get(found[0], found[0]), text
        )

    fields = ("message", "call", "got", "expected", "output")
    texts = {field: masked(getattr(result.evidence, field)) for field in fields}
    return replace(result, evidence=replace(result.evidence, **texts))
