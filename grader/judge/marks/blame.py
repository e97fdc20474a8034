"""Which answers are themselves wrong, and which checks failed only because of those."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from grader.judge.marks.bans import Forbidden
from grader.judge.marks.dependence import Answer, Dependence
from grader.judge.marks.follow_through import FollowThrough, Wrong
from grader.judge.outcome import FAILING, Outcome


class Blame(Struct, frozen=True):
    outcomes: Sequence[Outcome] = ()
    wrong: dict[Answer, Wrong] = {}
    at_fault: list[Answer] = []  # they fail on their own account, each before any built on it
    blamed: dict[str, str] = {}  # by check: the name to look at first
    waiting: dict[str, str] = {}  # by check: a wrong name that its answer is built on
    follows: dict[str, tuple[str, ...]] = {}  # by check that passes by follow-through
    doubts: dict[str, str] = {}  # by check whose follow-through is for staff to decide
    downstream: set[str] = set()  # the names that are built on a wrong answer
    retried: dict[str, Outcome] = {}  # by check: its run with the wrong answers replaced
    entangled: set[str] = set()  # the public checks whose blame a hidden one could change

    @property
    def not_at_fault(self) -> set[str]:
        """The names whose checks fail, as far as is known, only because of another answer."""
        return self.downstream - {answer.name for answer in self.at_fault}

    def own_runs(self, name: str) -> Sequence[Outcome]:
        """The runs that show what this answer does, and not what a wrong one makes it do."""
        if name not in self.downstream:
            return self.outcomes
        return [run for check, run in self.retried.items() if self.blamed.get(check) == name]


def lay_blame(outcomes: Sequence[Outcome], following: FollowThrough) -> Blame:
    blame = Blame(outcomes, following.wrong)
    unpassed = [
        outcome
        for outcome in outcomes
        if outcome.status in (*FAILING, "missing") and not isinstance(outcome.error, Forbidden)
    ]
    if any(outcome.status in FAILING for outcome in unpassed):
        for _, group in groupby(unpassed, lambda outcome: outcome.until):
            _settle(list(group), blame, following)
    if any(outcome.check.hidden for outcome in outcomes):
        public = (one for one in unpassed if not one.check.hidden and one.status in FAILING)
        blame.entangled.update(one.check.name for one in public if following.meets_others(one))
    return blame


def _settle(outcomes: list[Outcome], blame: Blame, following: FollowThrough) -> None:
    """For the checks that see the file as far as the same line."""
    dependence = following.dependence_at(outcomes[0])
    failed = [outcome for outcome in outcomes if outcome.status in FAILING]
    for outcome in (one for one in outcomes if one.status == "missing" and one.exchanges):
        if answer := dependence.answer(outcome.exchanges[-1].function):
            following.add_wrong(answer, outcome)
    for answer in dependence.in_order(set().union(*map(following.called, failed))):
        if any(dependence.is_built_on(answer, other) for other in blame.wrong):
            blame.downstream.add(answer.name)
        for outcome in failed:
            is_open = outcome.check.name not in blame.blamed and answer in following.called(outcome)
            if is_open and _is_at_fault(answer, outcome, blame, following):
                blame.blamed[outcome.check.name] = answer.name
                following.add_wrong(answer, outcome)
                if answer not in blame.at_fault:
                    blame.at_fault.append(answer)
    for outcome in failed:
        _follow(outcome, dependence, blame, following)


def _is_at_fault(answer: Answer, outcome: Outcome, blame: Blame, following: FollowThrough) -> bool:
    """Whether the check fails on its account, with the other wrong answers put right."""
    others = following.wrong_in(outcome) - {answer}
    run = outcome
    if others:
        if not following.can_replace(others, outcome):
            return False
        loan = following.run(outcome, others)
        run = blame.retried[outcome.check.name] = loan.outcome
        if loan.was_unfit:
            return False
    suspects = {one for one in following.reached(run) - others if not following.agrees(one, run)}
    if run.status not in FAILING or answer not in suspects:
        return False
    if len(suspects) == 1:
        return True
    if not following.has_reference:
        return run.judged is not None and run.judged.function == answer.name
    return following.run(outcome, others | {answer}).outcome.status == "passed"


def _follow(
    outcome: Outcome, dependence: Dependence, blame: Blame, following: FollowThrough
) -> None:
    upstream, check = dependence.in_order(following.upstream(outcome)), outcome.check.name
    if not upstream:
        if doubt := following.doubt_about_twins(outcome):
            blame.doubts[check] = doubt
        return
    blame.blamed.setdefault(check, upstream[0].name)
    blame.waiting[check] = upstream[0].name
    earns, doubt = following.earns(outcome)
    if earns:
        blame.follows[check] = tuple(sorted({answer.name for answer in upstream}))
        blame.downstream.update(outcome.names - {answer.name for answer in blame.wrong})
    elif doubt:
        blame.doubts[check] = doubt
