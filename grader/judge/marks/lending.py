"""Running a check with some of the student's answers replaced by the reference's.

The reference's code never enters the student's worker. Since the student's code chooses the
arguments, it does not run in the judge either, but confined in a worker of its own.
"""

import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from grader.course.exercise import read_source
from grader.judge.calls.conversation import Conversation, Rules
from grader.judge.calls.exchange import view
from grader.judge.calls.scene import Surroundings
from grader.judge.calls.workers import Remote
from grader.judge.marks.dependence import Answer
from grader.judge.outcome import Outcome
from grader.judge.suite import chapter
from grader.judge.suite.checks import Check
from grader.judge.suite.reference import Reference
from grader.judge.work import Work
from grader.submissions.notebook import from_source
from grader.wire.protocol import MODULE, Loan, Statement
from grader.wire.values import Handle

SLOWER = 4  # a call to the reference takes a trip through the judge, so the limits are longer
Run = Callable[[Check, Remote, Rules], Outcome]


class Lender(contextlib.ExitStack):
    def __init__(self, graded: Remote, baseline: Sequence[Outcome], run: Run) -> None:
        super().__init__()
        self._graded, self._run = graded, run
        self._calls = [call for one in baseline for call in one.exchanges if not call.origin]
        self._remote: Remote | None = None
        self._model: Remote | None = None
        self._asking: Conversation | None = None
        self.callback(self._end_worker)

    def run(
        self,
        failed: Outcome,
        lent: Mapping[Answer, Check],
        may_ask: Callable[[str, Answer], bool],
    ) -> Outcome:
        """Each answer is lent as its check sees it, and only to the functions that `may_ask`."""
        answers = sorted(lent, key=lambda one: (one.step.place, one.name))
        loans = tuple(
            Loan(one.name, Statement(*one.step.place), self._is_function(one)) for one in answers
        )

        def lend(conversation: Conversation, number: int, *arguments: Any) -> Any:
            answer = answers[number]
            if not loans[number].is_function:
                return self._variable(answer.name, lent[answer], conversation.remote.data)
            calling = conversation.exchanges[-1] if conversation.exchanges else None
            if calling and not calling.result and not may_ask(calling.function, answer):
                raise NameError(answer.name)
            return self._call(conversation, failed.check, answer.name, arguments)

        self._asking = None
        slower = 1 if failed.status == "timeout" else SLOWER
        seconds = slower * self._graded.work.exercise.seconds
        rules = Rules(secret=True, seconds=seconds, lend=lend)
        return self._run(failed.check, self._with(loans), rules)

    def _with(self, loans: tuple[Loan, ...]) -> Remote:
        """No worker that has been lent an answer is later judged on that answer."""
        if not (self._remote and self._remote.loans == loans):
            graded = self._graded
            graded.close()
            self._end_worker()
            self._remote = Remote(graded.launcher, graded.work, loans=loans)
            self._remote.fair_share = graded.fair_share
        return self._remote

    def _end_worker(self) -> None:
        if self._remote:
            self._remote.close()

    def _is_function(self, answer: Answer) -> bool:
        calls = (call for call in self._calls if call.function == answer.name)
        return answer.name in self._graded.work.exercise.parameters or any(
            call.arguments for call in calls
        )

    def _variable(self, name: str, check: Check, data: Mapping[str, bytes]) -> Any:
        exercise = self._graded.work.exercise
        reference = Reference(exercise, check.question, check.names)
        reference._replace_data(data)
        with chapter.inside(chapter.import_folders(exercise)):
            return getattr(reference, name)

    def _call(self, asker: Conversation, check: Check, name: str, arguments: Any) -> Any:
        # sympy would run a text as code, which could fetch any other answer of the reference's.
        if _holds_text(arguments) and not self._takes_text(name):
            raise TypeError(f"{name} takes no text")
        if self._asking is None:
            model = self._model = self._model or self._start_model()
            model.until = model.work.end_of(check.question, check.names)
            model = model.with_data(asker.remote.data) if asker.remote.data else model
            rules = Rules(exact=asker.rules.exact, seconds=asker.rules.seconds)
            self._asking = Conversation(model, 0, rules)
            self._asking.surroundings = Surroundings(exact=False)
        return self._asking.call(None, MODULE, name, arguments, back=True)

    def _takes_text(self, name: str) -> bool:
        given = [call.arguments for call in self._calls if call.function == name and call.arguments]
        return any(_holds_text(view(arguments, trusting=True)) for arguments in given)

    def _start_model(self) -> Remote:
        exercise, launcher = self._graded.work.exercise, self._graded.launcher
        submission = from_source(exercise.name, read_source(exercise.reference))
        stage = self.enter_context(launcher.staged(submission))
        work = Work(exercise, submission, stage, enforces_bans=False)
        return self.enter_context(Remote(launcher, work))


def _holds_text(value: Any) -> bool:
    if isinstance(value, dict):
        value = value.values()
    elif hasattr(type(value), "__array__"):
        array = np.asarray(value)
        value = array.ravel().tolist() if array.dtype.kind in "OU" else ()
    if isinstance(value, str | bytes):
        return True
    is_container = isinstance(value, Collection) and not isinstance(value, Handle)
    return is_container and any(map(_holds_text, value))
