"""A slip is charged once.

A check of an answer that is built on a wrong one is run again with the reference's in that place,
and earns what it then earns. The wrong one must be a real attempt, and the loan must not go against
the reference's own direction.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.judge.calls.channel import Rules
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.workers import Workers
from grader.judge.marks import attempts
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.dependence import Answer, Dependence
from grader.judge.marks.lending import Lender, LoanRun, Replacement, Run
from grader.judge.mending.edits import Tier
from grader.judge.mending.search import Search
from grader.judge.outcome import Outcome
from grader.judge.pairs import pairs_of
from grader.submissions.steps import Step

_COULD_NOT_RUN = "This uses a wrong answer, and could not be run without it."
_ONLY_PASSES_ON = "This only passes on what a wrong answer gives, which the reference's does not."
_MAY_SHARE_A_SLIP = "This uses `{}`, which also holds the wrong `{}`, so it may be the same slip."


class Wrong(NamedTuple):
    outcome: Outcome  # a run that shows it
    parts: list[Step]  # the student's helpers that no check looks at, and then its own statement


class FollowThrough:
    def __init__(
        self,
        workers: Workers,
        outcomes: Sequence[Outcome],
        baseline: Baseline,
        lender: Lender,
        run: Run,
    ) -> None:
        self.wrong: dict[Answer, Wrong] = {}
        self.has_reference = baseline.work is not None
        self._workers, self._work, self._outcomes = workers, workers.work, outcomes
        self._baseline, self._lender, self._run = baseline, lender, run
        self._dependences: dict[int, Dependence] = {}
        self._attempted: dict[Answer, bool] = {}
        self._runs: dict[tuple[str, frozenset[Answer]], LoanRun] = {}

    # What a check meets.

    def dependence_at(self, outcome: Outcome) -> Dependence:
        if outcome.until not in self._dependences:
            failed = outcome.loading.problems(self._work)
            self._dependences[outcome.until] = Dependence(self._work, outcome.until, failed)
        return self._dependences[outcome.until]

    def reached(self, outcome: Outcome) -> set[Answer]:
        return set(filter(None, map(self.dependence_at(outcome).answer, outcome.names)))

    def called(self, outcome: Outcome) -> set[Answer]:
        """Also those that it would have reached, had it gone on."""
        names = outcome.names | self._baseline.by_check.get(outcome.check.name, outcome).names
        return set(filter(None, map(self.dependence_at(outcome).answer, names)))

    def upstream(self, outcome: Outcome) -> set[Answer]:
        """The wrong answers that those it calls are built on. A loan tries the unsure ones too."""
        built_on, called = self.dependence_at(outcome).is_built_on, self.called(outcome)
        found = set()
        for wrong in self.wrong:
            if any(built_on(answer, wrong) for answer in called):
                found.add(wrong)
            elif any(built_on(answer, wrong, surely=False) for answer in called):
                found |= {wrong} if self.can_replace({wrong}, outcome) else set()
        return found

    def meets_others(self, outcome: Outcome) -> bool:
        """Whether it calls several answers, or one that uses anything else of the student's."""
        dependence, called = self.dependence_at(outcome), self.called(outcome)
        sources = (one for answer in called for one in dependence.sources(answer, surely=False))
        used = {one.step for one in sources if not one.step.is_import}
        others = used - {answer.step for answer in called}
        return len(called) > 1 or any(map(self._work.is_written, others))

    def wrong_in(self, outcome: Outcome) -> set[Answer]:
        return self.upstream(outcome) | (self.called(outcome) & self.wrong.keys())

    def agrees(self, answer: Answer, outcome: Outcome) -> bool:
        """Whether each of its calls gave just what the reference's did."""
        right = self._baseline.by_check.get(outcome.check.name)
        if right is None or len(self.reached(outcome)) == 1:
            return False
        known = {(call.function, call.arguments, call.result) for call in right.exchanges}
        return all(
            call.is_data and (call.function, call.arguments, call.result) in known
            for call in outcome.exchanges
            if call.function == answer.name
        )

    def add_wrong(self, answer: Answer, outcome: Outcome) -> None:
        runs = (*self._outcomes, *self._baseline.outcomes)
        checked = {self._work.own_name(name) for run in runs for name in run.names}
        sources = self.dependence_at(outcome).sources(answer)
        helpers = {source.step for source in sources if source.name not in checked} - {answer.step}
        parts = [
            one for one in self._work.program.steps if one in helpers and self._work.is_written(one)
        ]
        self.wrong.setdefault(answer, Wrong(outcome, [*parts, answer.step]))

    # Loans.

    def can_replace(self, wrong: set[Answer], outcome: Outcome) -> bool:
        """Not a blank, nor one of two answers that are each written in terms of the other."""
        built_on = self.dependence_at(outcome).is_built_on
        is_circular = any(
            built_on(answer, other)
            and self.dependence_at(self.wrong[other].outcome).is_built_on(other, answer)
            for answer in self.called(outcome)
            for other in wrong
        )
        return self.has_reference and not is_circular and all(map(self._is_attempt, wrong))

    def run(self, outcome: Outcome, replaced: set[Answer]) -> LoanRun:
        key = (outcome.check.name, frozenset(replaced))
        if key not in self._runs:
            replacements = [self._replacement(answer, outcome) for answer in replaced]
            self._runs[key] = self._lender.run(outcome, replacements)
        return self._runs[key]

    def earns(self, outcome: Outcome) -> tuple[bool, str]:
        """Whether a failed check earns its marks all the same, or else any doubt about that."""
        loans = list(self._loans_in(outcome))
        # Code that the course gave, and that calls a wrong answer, is part of that answer's check.
        are_own = all(self._work.is_written(borrower.step) for borrower, _ in loans)
        is_allowed = self._work.exercise.follow_through and are_own
        if not (is_allowed and self.can_replace(self.wrong_in(outcome), outcome)):
            return False, ""
        directions = {pair: self._direction(*pair, outcome) for pair in loans}
        if "against" in directions.values():
            return False, ""
        runs = []
        for replaced in self._replacements(outcome):
            runs.append(loan := self.run(outcome, replaced))
            is_slowed = loan.outcome.status == "timeout" and outcome.status != "timeout"
            if loan.was_unfit:
                return self._earns_once_mended(outcome)
            # Their code may count on the type of their own value, and the reference's has another.
            is_upset = raised_by_student(loan.outcome.error) and not raised_by_student(
                outcome.error
            )
            if loan.outcome.status == "review" or is_slowed or is_upset:
                return False, _COULD_NOT_RUN
            if loan.outcome.status != "passed":
                return False, ""
        for (borrower, lent), direction in directions.items():
            if direction != "along" and _only_passes_on(borrower, runs[-1]):
                return False, "" if borrower.name == lent.name else _ONLY_PASSES_ON
        return True, ""

    def doubt_about_twins(self, outcome: Outcome) -> str:
        """A loan cannot reach a wrong value that the check's answers take from another place."""
        called, dependence = self.called(outcome), self.dependence_at(outcome)
        if not (self._work.exercise.follow_through and self.has_reference):
            return ""
        used = set().union(*map(dependence.sources, called))
        for wrong in sorted(self.wrong.keys() - called, key=lambda answer: answer.step.line):
            twins = self.dependence_at(self.wrong[wrong].outcome).twins(wrong) & used
            is_earlier = all(wrong.step.line < answer.step.line for answer in called)
            if twins and is_earlier and self._is_attempt(wrong):
                return _MAY_SHARE_A_SLIP.format(min(twin.name for twin in twins), wrong.name)
        return ""

    def _loans_in(self, outcome: Outcome) -> Iterator[tuple[Answer, Answer]]:
        """Each answer that the check calls, with each wrong one that it may be built on."""
        built_on = self.dependence_at(outcome).is_built_on
        for wrong in self.upstream(outcome):
            called = self.called(outcome)
            yield from ((one, wrong) for one in called if built_on(one, wrong, surely=False))

    def _replacements(self, outcome: Outcome) -> Iterator[set[Answer]]:
        """The check must pass with each of these sets of answers taken from the reference."""
        dependence = self.dependence_at(outcome)
        called, wrong = self.called(outcome), self.wrong_in(outcome)
        # A wrong answer that the check itself calls must pass it, with all around it put right.
        for own in dependence.in_order(called & wrong):
            users = {answer for answer in called if dependence.is_built_on(answer, own)}
            yield (wrong - {own}) | users
        if called - wrong:
            yield wrong

    def _replacement(self, answer: Answer, outcome: Outcome) -> Replacement:
        shown = self.wrong[answer].outcome if answer in self.wrong else outcome
        built_on = self.dependence_at(outcome).is_built_on
        borrowers = {
            one.name
            for one in self.called(outcome)
            if one == answer or built_on(one, answer, surely=False)
        }
        return Replacement(
            answer, shown.check, self.dependence_at(shown).setters(answer), borrowers
        )

    def _direction(self, borrower: Answer, lent: Answer, outcome: Outcome) -> str:
        """How the reference builds the two: "along" the loan, "against" it, or "neither"."""
        theirs, at_theirs = self._in_reference(borrower.name, outcome)
        other, at_other = self._in_reference(lent.name, self.wrong[lent].outcome)
        if theirs and other and at_theirs.is_built_on(theirs, other, surely=False):
            return "along"
        return "against" if theirs and other and at_other.is_built_on(other, theirs) else "neither"

    def _in_reference(self, name: str, outcome: Outcome) -> tuple[Answer | None, Dependence]:
        assert self._baseline.work
        dependence = Dependence(
            self._baseline.work, self._baseline.work.end_of(outcome.check.scope)
        )
        return dependence.answer(name), dependence

    def _is_attempt(self, answer: Answer) -> bool:
        if answer not in self._attempted:
            self._attempted[answer] = self._looks_attempted(answer, self.wrong[answer].outcome)
        return self._attempted[answer]

    def _looks_attempted(self, answer: Answer, shown: Outcome) -> bool:
        if shown.status == "missing" or not self._work.is_written(answer.step):
            return False
        model, in_reference = self._in_reference(answer.name, shown)
        needed = attempts.input_level(model, in_reference) if model else 0
        if attempts.input_level(answer, self.dependence_at(shown)) < needed:
            return False
        runs = [run for run in self._outcomes if run.until == shown.until]
        own = [call for run in runs for call in run.exchanges if call.function == answer.name]
        right = self._baseline.calls_to(answer.name, shown.check.question)
        return attempts.looks_attempted(own, right, self._workers, shown.until)

    def _earns_once_mended(self, outcome: Outcome) -> tuple[bool, str]:
        """Their function takes other arguments than the reference's, so it is itself put right."""
        [wrong, *others] = self.wrong_in(outcome)
        shown, parts = self.wrong[wrong]
        if others or not all(answer.step.is_definition for answer in self.called(outcome)):
            return False, _COULD_NOT_RUN
        own = [
            run for run in self._outcomes if run.names == {wrong.name} and run.until == shown.until
        ]
        pairs = pairs_of(wrong.name, [shown], self._baseline.truth)
        search = Search(self._workers, pairs, own, self._run) if pairs and own else None
        mended = next(search.passing(wrong.name, parts, Tier.TERM), None) if search else None
        if mended is None:
            return False, _COULD_NOT_RUN
        rules = Rules(worker="secret", until=outcome.until, edited=mended.source)
        # The edit may suit only the arguments that the checks give, so a failure proves nothing.
        passes = self._run(outcome.check, self._workers, rules).status == "passed"
        return passes, "" if passes else _COULD_NOT_RUN


def _only_passes_on(borrower: Answer, loan: LoanRun) -> bool:
    calls = [call for call in loan.outcome.exchanges if call.function == borrower.name]
    return bool(calls) and all(attempts.is_part_of(call.value, loan.lent) for call in calls)
