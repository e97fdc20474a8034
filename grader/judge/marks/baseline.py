"""What the reference does under an exercise's checks. A handout has no reference."""

from collections.abc import Sequence
from functools import cached_property

from grader.judge.calls.exchange import Exchange
from grader.judge.outcome import Outcome
from grader.judge.pairs import Truth, truth_of
from grader.judge.work import Work


class Baseline:
    def __init__(self, outcomes: Sequence[Outcome] = (), work: Work | None = None) -> None:
        self.outcomes, self.work = outcomes, work
        self.by_check = {outcome.check.name: outcome for outcome in outcomes}
        # These mark nobody.
        self.broken = {name: one for name, one in self.by_check.items() if one.status != "passed"}

    @cached_property
    def truth(self) -> Truth:
        return truth_of(self.outcomes)

    @cached_property
    def plain_names(self) -> set[str]:
        """Those from which the reference gives nothing but data."""
        calls = [call for outcome in self.outcomes for call in outcome.exchanges]
        return {call.function for call in calls} - {
            call.function for call in calls if not call.is_data
        }

    def calls_to(self, name: str, question: str) -> list[Exchange]:
        return [
            call
            for outcome in self.outcomes
            for call in outcome.exchanges
            if call.function == name and not call.origin and outcome.check.question == question
        ]
