"""Which answers are themselves wrong, and which checks failed only because of those.

A slip is charged once. A check of an answer that is built on a wrong one is run again with the
reference's in that place, and earns what it then earns. That is follow-through.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from grader.judge.marks.dependence import Answer, Dependence
from grader.judge.marks.lending import Lender
from grader.judge.outcome import Outcome, culprit
from grader.judge.suite.checks import Check
from grader.judge.work import Forbidden, Work

FAILING = ("failed", "error", "timeout")


class Blame:
    def __init__(
        self,
        work: Work,
        outcomes: Sequence[Outcome],
        baseline: Sequence[Outcome],
        lender: Lender | None,
    ) -> None:
        """A handout has no baseline and no lender, so it can only blame, and that with care."""
        self.wrong: dict[Answer, Check] = {}  # each with a check that shows it
        self.blamed: dict[str, str] = {}  # by check: the name to look at first
        self.waiting: dict[str, str] = {}  # by check: a wrong name that its answer is built on
        self.follows: dict[str, tuple[str, ...]] = {}  # by check that passes by follow-through
        self.undecided: set[str] = set()  # the checks whose follow-through could not be run
        self._work, self._lender = work, lender
        self._baseline = {one.check.name: one for one in baseline}
        self._outcomes = outcomes
        self._blank: set[Answer] = set()
        self._downstream: set[str] = set()  # the names that are built on a wrong answer
        self._dependences: dict[Answer, Dependence] = {}
        self._retried: dict[str, Outcome] = {}  # by check: its run with the wrong answers replaced
        self._runs: dict[tuple[str, frozenset[Answer]], Outcome] = {}
        unpassed = [
            one
            for one in outcomes
            if one.status in (*FAILING, "missing") and not isinstance(one.error, Forbidden)
        ]
        if any(one.status in FAILING for one in unpassed):
            for until, group in groupby(unpassed, self._end_of):
                self._dependence = Dependence(work, until)
                self._settle(list(group))

    @property
    def at_fault(self) -> list[Answer]:
        """The answers that fail a check on their own account, each before any built on it."""
        return list(self._dependences)

    @property
    def not_at_fault(self) -> set[str]:
        """The names whose checks fail, as far as is known, only because of another answer."""
        return self._downstream - {one.name for one in self.at_fault}

    def own_runs(self, name: str) -> Sequence[Outcome]:
        """The runs that show what this answer does, and not what a wrong one makes it do."""
        if name not in self._downstream:
            return self._outcomes
        return [one for check, one in self._retried.items() if self.blamed.get(check) == name]

    def stands_alone(self, answer: Answer) -> bool:
        return answer.name not in self._downstream

    def parts_of(self, answer: Answer) -> list[Answer]:
        """Itself, and the student's own helpers that it is built on and that no check looks at."""
        dependence = self._dependences[answer]
        runs = (*self._outcomes, *self._baseline.values())
        checked = {call.function for one in runs for call in one.exchanges}
        helpers = [one for one in dependence.uses(answer) if one.name not in checked]
        own = sorted(filter(dependence.is_written, helpers), key=lambda one: one.step.place)
        return [*own, answer]

    def _end_of(self, outcome: Outcome) -> int:
        return self._work.end_of(outcome.check.question, outcome.check.names)

    def _settle(self, outcomes: list[Outcome]) -> None:
        """For the checks of one question."""
        failed = [one for one in outcomes if one.status in FAILING]
        for one in (one for one in outcomes if one.status == "missing" and one.exchanges):
            if answer := self._dependence.answer(one.exchanges[-1].function):
                self.wrong.setdefault(answer, one.check)
                self._blank.add(answer)
        for answer in self._dependence.in_order(set().union(*map(self._called, failed))):
            for one in failed:
                is_open = one.check.name not in self.blamed and answer in self._called(one)
                if is_open and self._is_at_fault(answer, one):
                    self.blamed[one.check.name] = answer.name
                    self.wrong.setdefault(answer, one.check)
                    self._dependences.setdefault(answer, self._dependence)
            if self._dependence.uses(answer) & self.wrong.keys():
                self._downstream.add(answer.name)
            if answer in self.wrong and not self._dependence.is_attempt(answer):
                self._blank.add(answer)
        for one in failed:
            if upstream := self._dependence.in_order(self._upstream(one)):
                self.blamed.setdefault(one.check.name, upstream[0].name)
                self.waiting[one.check.name] = upstream[0].name
                self._follow_through(one)

    def _is_at_fault(self, answer: Answer, outcome: Outcome) -> bool:
        """Whether the check fails on its account, with the other wrong answers put right."""
        called = self._called(outcome)
        others = self._wrong_in(outcome) - {answer}
        if others:
            if not self._can_replace(others, called):
                return False
            outcome = self._retried[outcome.check.name] = self._run(outcome, others)
        suspects = {
            one for one in self._reached(outcome) - others if not self._agrees(one, outcome)
        }
        if outcome.status not in FAILING or answer not in suspects:
            return False
        if len(suspects) == 1:
            return True
        if not self._lender:
            call = culprit(outcome)
            return call is not None and call.function == answer.name
        return self._run(outcome, others | {answer}).status == "passed"

    def _follow_through(self, outcome: Outcome) -> None:
        if not self._may_follow(outcome):
            return
        for replaced in self._replacements(outcome):
            again = self._run(outcome, replaced)
            is_slowed_by_loans = again.status == "timeout" and outcome.status != "timeout"
            if again.status == "review" or is_slowed_by_loans:
                self.undecided.add(outcome.check.name)
            if again.status != "passed":
                return
        names = {one.name for one in self._upstream(outcome)}
        self.follows[outcome.check.name] = tuple(sorted(names))

    def _may_follow(self, outcome: Outcome) -> bool:
        called, upstream = self._called(outcome), self._upstream(outcome)
        users = {one for one in called if self._dependence.uses(one) & upstream}
        # Code that the course gave, and that calls a wrong answer, is part of that answer's check.
        are_own = all(map(self._dependence.is_attempt, users))
        can_replace = self._can_replace(self._wrong_in(outcome), called)
        return self._work.exercise.follow_through and are_own and can_replace

    def _replacements(self, outcome: Outcome) -> Iterator[set[Answer]]:
        """The check must pass with each of these sets of answers taken from the reference."""
        called, wrong = self._called(outcome), self._wrong_in(outcome)
        # A wrong answer that the check itself calls must pass it, with all around it put right.
        for own in self._dependence.in_order(called & wrong):
            users = {one for one in called if own in self._dependence.uses(one)}
            yield (wrong - {own}) | users
        if called - wrong:
            yield wrong

    def _wrong_in(self, outcome: Outcome) -> set[Answer]:
        """The wrong answers that the check meets, directly or through others."""
        return self._upstream(outcome) | (self._called(outcome) & self.wrong.keys())

    def _can_replace(self, wrong: set[Answer], called: set[Answer]) -> bool:
        """Not a blank, nor one of two answers that are each written in terms of the other."""
        uses = self._dependence.uses
        is_circular = any(
            one in uses(other) and other in uses(one) for one in wrong for other in called
        )
        return bool(self._lender) and not is_circular and not wrong & self._blank

    def _run(self, outcome: Outcome, replaced: set[Answer]) -> Outcome:
        def may_ask(name: str, lent: Answer) -> bool:
            asker = self._dependence.answer(name)
            return asker is not None and (asker == lent or lent in self._dependence.uses(asker))

        assert self._lender
        key = (outcome.check.name, frozenset(replaced))
        if key not in self._runs:
            lent = {one: self.wrong.get(one, outcome.check) for one in replaced}
            self._runs[key] = self._lender.run(outcome, lent, may_ask)
        return self._runs[key]

    def _upstream(self, outcome: Outcome) -> set[Answer]:
        """The wrong answers on which those that the check calls are built."""
        used = set[Answer]().union(*map(self._dependence.uses, self._called(outcome)))
        return used & self.wrong.keys()

    def _called(self, outcome: Outcome) -> set[Answer]:
        """Also those that it would have called, had it gone on."""
        return self._reached(outcome) | self._reached(
            self._baseline.get(outcome.check.name, outcome)
        )

    def _reached(self, outcome: Outcome) -> set[Answer]:
        names = {call.function for call in outcome.exchanges}
        return set(filter(None, map(self._dependence.answer, names)))

    def _agrees(self, answer: Answer, outcome: Outcome) -> bool:
        """Whether each of its calls gave just what the reference's did."""
        right = self._baseline.get(outcome.check.name)
        if right is None or len(self._reached(outcome)) == 1:
            return False
        known = {(call.function, call.arguments, call.result) for call in right.exchanges}
        return all(
            call.is_data and (call.function, call.arguments, call.result) in known
            for call in outcome.exchanges
            if call.function == answer.name
        )
