"""A failed practice run, shown again on a few round numbers that can be worked by hand."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.compare.arguments import copied
from grader.compare.failure import Compared, Failure
from grader.course import answers
from grader.course.exercise import Exercise
from grader.feedback.small_inputs import smaller
from grader.judge import guard
from grader.judge.calls.channel import Channel, Rules
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.exchange import Exchange, view
from grader.judge.calls.workers import Workers
from grader.judge.outcome import PublicOutcome
from grader.judge.suite import chapter
from grader.judge.suite.model_answer import import_file
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.wire.protocol import MODULE
from grader.wire.sketch import sketch

MAX_RUNGS = 6
SECONDS = 10
Rung = tuple[tuple[Any, ...], Any]  # arguments, and the right value for them


class Shrinker:
    """A statement may set conditions on the arguments, which no program can read.

    So a small input keeps what can be seen of the large one's form, and counts only if every
    right answer of the course gives the same for it, without a warning.
    """

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._ladders: dict[object, list[Rung]] = {}  # the same for every student

    def shrunk(
        self, outcome: PublicOutcome, workers: Workers, rules: Rules
    ) -> PublicOutcome | None:
        call, error = outcome.judged, outcome.error
        compared = error.compared if isinstance(error, Failure) else None
        is_plain = call and call.arguments and not call.origin and not call.is_abridged
        if not (call and compared and is_plain and compared.actual is call.value):
            return None
        if outcome.lent or self._exercise.is_notebook:
            return None
        key = (outcome.check.name, call.function, call.arguments)
        try:
            with guard.cpu_limit(SECONDS):
                if key not in self._ladders:
                    self._ladders[key] = self._ladder(call, compared)
                for args, right in self._ladders[key]:
                    conversation = Conversation(Channel(workers, outcome.until, rules))
                    value = conversation.call(None, MODULE, call.function, (args, {}))
                    if failure := _failure(compared, value, right):
                        calls = conversation.exchanges
                        return replace(outcome, error=failure, exchanges=calls, judged=calls[-1])
        except MachineFault:
            raise
        except (Exception, Stopped):  # it fails in another way there, which would only confuse
            pass
        return None

    def _ladder(self, call: Exchange, compared: Compared) -> list[Rung]:
        assert call.arguments
        args, kwargs = view(call.arguments, trusting=True)
        with chapter.inside(chapter.import_folders(self._exercise)):
            if kwargs or not (inputs := list(smaller(args))):
                return []
            oracles = list(self._oracles(call.function))
            # The check must have compared it with what the reference gives, and nothing else.
            if _agreed(oracles, args, compared) is None or _failure(
                compared, oracles[0](*copied(args)), compared.right
            ):
                return []
            rungs = ((small, _agreed(oracles, small, compared)) for small in inputs)
            return [rung for rung in rungs if rung[1] is not None][:MAX_RUNGS]

    def _oracles(self, name: str) -> Iterator[Callable[..., Any]]:
        exercise = self._exercise
        for layers in [(), *((path,) for path in exercise.alternatives)]:
            module = import_file(exercise, exercise.stub, answers.overlay(exercise, *layers))
            yield getattr(module, name)


def _agreed(oracles: list[Callable[..., Any]], args: tuple[Any, ...], compared: Compared) -> Any:
    """What they all give, or None."""
    try:
        with warnings.catch_warnings(), np.errstate(all="raise", under="ignore"):
            warnings.simplefilter("error")
            right, *others = [oracle(*copied(args)) for oracle in oracles]
        if np.isfinite(sketch(right)).all() and not any(
            _failure(compared, one, right) for one in others
        ):
            return right
    except Exception:  # the input breaks a condition
        pass
    return None


def _failure(compared: Compared, value: Any, right: Any) -> Failure | None:
    try:
        compared.assertion(value, right)
    except Failure as failure:
        return failure
    return None
