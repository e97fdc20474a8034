"""A question that fails where it usually ends is also tried at its other endings."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.workers import Workers
from grader.judge.outcome import Outcome
from grader.judge.suite.checks import Check
from grader.judge.work import Work
from grader.submissions.endings import Ending, Scope

_MAY_BE_ANOTHERS = "Several questions set this name, and it is unclear which this answer is for."
RunAt = Callable[[Check, int], Outcome]


def at_best_endings(outcomes: Sequence[Outcome], workers: Workers, run: RunAt) -> list[Outcome]:
    work = workers.work
    by_scope: dict[Scope, list[Outcome]] = {}
    for outcome in (outcome for outcome in outcomes if not outcome.check.manual):
        by_scope.setdefault(outcome.check.scope, []).append(outcome)
    settled: dict[str, Outcome] = {}
    for scope, best in by_scope.items():
        for ending in work.endings(scope)[1:]:
            if _could_gain(best, ending, work):
                was_called = bool(workers.called)
                others = [run(outcome.check, ending.line) for outcome in best]
                if was_called and _passed(others) - _passed(best):
                    workers.close()  # the first try may have left the data as the check wants it
                    others = [run(outcome.check, ending.line) for outcome in best]
                best = _better(best, others, ending, work)
        if work.endings(scope)[0].counts == "if whole" and len(_passed(best)) < len(best):
            best = _in_review(best, _passed(best), _MAY_BE_ANOTHERS)
        settled |= {outcome.check.name: outcome for outcome in best}
    return [settled.get(outcome.check.name, outcome) for outcome in outcomes]


def _could_gain(outcomes: Sequence[Outcome], ending: Ending, work: Work) -> bool:
    for outcome in (outcome for outcome in outcomes if outcome.status != "passed"):
        if ending.counts != "if unanswered" or _lacks_name(outcome):
            return True
        names = set(map(work.own_name, outcome.names))
        if work.program.sources(names, ending.line) != work.program.sources(names, outcome.until):
            return True
    return False


def _better(
    usual: list[Outcome], others: list[Outcome], ending: Ending, work: Work
) -> list[Outcome]:
    if ending.counts == "if unanswered":
        pairs = zip(usual, others, strict=True)
        usual = [other if _is_unanswered(outcome) else outcome for outcome, other in pairs]
    passed, passed_there = _passed(usual), _passed(others)
    if ending.counts == "yes":
        # With more of it answered there, a slip in one part can be followed through the others.
        is_fuller = _unanswered(others) < _unanswered(usual)
        if passed < passed_there or (passed == passed_there and is_fuller):
            return others
    if ending.counts == "if whole" and len(passed_there) == len(others):
        return others
    last = [step for step in work.program.own_steps if step.line < ending.line][-1:]
    where = f"after {work.file.place(last[0].line)}" if last else "at the top"
    doubt = f"The answer is set more than once, and passes only as it stands {where}."
    return _in_review(usual, passed_there - passed, doubt)


def _in_review(outcomes: list[Outcome], checks: set[str], doubt: str) -> list[Outcome]:
    return [
        replace(outcome, status="review", doubt=doubt) if outcome.check.name in checks else outcome
        for outcome in outcomes
    ]


def _passed(outcomes: Sequence[Outcome]) -> set[str]:
    return {outcome.check.name for outcome in outcomes if outcome.status == "passed"}


def _unanswered(outcomes: Sequence[Outcome]) -> int:
    return sum(map(_is_unanswered, outcomes))


def _is_unanswered(outcome: Outcome) -> bool:
    """Or it needs a helper or an import that stands further down."""
    gave_none = any(call.result and call.value is None for call in outcome.exchanges[-1:])
    is_empty = outcome.status != "passed" and (gave_none or _lacks_name(outcome))
    return outcome.status == "missing" or is_empty


def _lacks_name(outcome: Outcome) -> bool:
    raised = raised_by_student(outcome.error)
    return bool(raised and raised.builtin == "NameError")
