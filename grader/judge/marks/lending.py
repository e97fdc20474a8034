"""Running a check with some of the student's answers replaced by the reference's.

The reference's code never enters the student's worker. Since the student's code chooses the
arguments, it does not run in the judge either, but confined in a worker of its own.
"""

import contextlib
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from grader.judge.calls.channel import Channel, Rules
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.exchange import view
from grader.judge.calls.workers import Workers
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.dependence import Answer
from grader.judge.marks.opening import is_untouched
from grader.judge.outcome import Outcome
from grader.judge.suite import chapter
from grader.judge.suite.checks import Check
from grader.judge.suite.model_answer import Reference
from grader.judge.work import Work
from grader.submissions.steps import Step
from grader.wire.protocol import MODULE, Loan
from grader.wire.values import Handle

SLOWER = 4  # a call to the reference takes a trip through the judge, so the limits are longer
Run = Callable[[Check, Workers, Rules], Outcome]


class Replacement(NamedTuple):
    answer: Answer
    check: Check  # the reference's answer is lent as this check sees it
    after: list[Step]
    borrowers: set[str]  # the answers that may call it


class LoanRun(NamedTuple):
    outcome: Outcome
    lent: list[Any]  # the values that it was given
    was_unfit: bool  # the reference's function could not take the student's arguments


class Lender(contextlib.ExitStack):
    def __init__(self, graded: Workers, baseline: Baseline, run: Run) -> None:
        super().__init__()
        self._graded, self._baseline, self._run = graded, baseline, run
        self._borrowing: Workers | None = None
        self._lending: Workers | None = None
        self._variables: dict[Answer, Any] = {}  # as they were last lent
        self.callback(self._end_worker)

    def run(self, failed: Outcome, replacements: Collection[Replacement]) -> LoanRun:
        ordered = sorted(replacements, key=lambda one: (one.answer.step.line, one.answer.name))
        loans = tuple(
            Loan(
                one.answer.source.name,
                tuple(step.place for step in one.after),
                self._is_function(one),
            )
            for one in ordered
        )
        returned: list[Any] = []
        errors: list[Exception] = []
        conversations: dict[Answer, Conversation] = {}

        def lend(asker: Conversation, number: int, *arguments: Any) -> Any:
            replacement = ordered[number]
            answer, data = replacement.answer, asker.channel.workers.data
            if not loans[number].is_function:
                self._variables[answer] = self._variable(replacement, data)
                return self._variables[answer]
            calling = asker.exchanges[-1] if asker.exchanges else None
            if calling and not calling.result and calling.function not in replacement.borrowers:
                raise NameError(answer.name)
            if answer not in conversations:
                conversations[answer] = self._with_reference(replacement.check, data, asker.rules)
            try:
                value, after = self._call(conversations[answer], replacement, arguments)
            except Exception as error:
                errors.append(error)
                raise
            returned.append(value)
            return value, after

        slower = 1 if failed.status == "timeout" else SLOWER
        seconds = slower * self._graded.work.exercise.seconds
        rules = Rules(worker="secret", until=failed.until, seconds=seconds, lend=lend)
        outcome = self._run(failed.check, self._with(loans), rules)
        variables = [self._variables.get(replacement.answer) for replacement in ordered]
        is_new_error = not raised_by_student(failed.error) and outcome.status != "passed"
        return LoanRun(outcome, returned + variables, was_unfit=bool(errors) and is_new_error)

    def _with(self, loans: tuple[Loan, ...]) -> Workers:
        """No worker that has been lent an answer is later judged on that answer."""
        if not (self._borrowing and self._borrowing.loans == loans):
            graded = self._graded
            graded.close()
            self._end_worker()
            self._borrowing = Workers(
                graded.source,
                graded.work,
                fair_share=graded.fair_share,
                loans=loans,
                opening=graded.opening,
            )
        return self._borrowing

    def _end_worker(self) -> None:
        if self._borrowing:
            self._borrowing.close()

    def _is_function(self, replacement: Replacement) -> bool:
        name = replacement.answer.name
        calls = self._baseline.calls_to(name, replacement.check.question)
        return name in self._graded.work.exercise.parameters or any(
            call.arguments for call in calls
        )

    def _variable(self, replacement: Replacement, data: Mapping[str, bytes]) -> Any:
        exercise = self._graded.work.exercise
        reference = Reference(exercise, replacement.check.scope)
        reference._replace_data(data)
        with chapter.inside(chapter.import_folders(exercise)):
            return getattr(reference, replacement.answer.name)

    def _with_reference(
        self, check: Check, data: Mapping[str, bytes], rules: Rules
    ) -> Conversation:
        assert self._baseline.work
        if self._lending is None:
            source, submission = self._graded.source, self._baseline.work.submission
            stage = self.enter_context(source.staged(submission))
            work = Work(self._graded.work.exercise, submission, stage, enforces_bans=False)
            end = self._graded.opening
            opening = end if is_untouched(work.exercise, submission, end) else 0
            self._lending = self.enter_context(Workers(source, work, opening=opening))
        workers = self._lending.with_data(data) if data else self._lending
        until = self._baseline.work.end_of(check.scope)
        return Conversation(Channel(workers, until, Rules(seconds=rules.seconds)))

    def _call(self, reference: Conversation, replacement: Replacement, arguments: Any) -> Any:
        name = replacement.answer.name
        # sympy would run a text as code, which could fetch any other answer of the reference's.
        if _holds_text(arguments):
            calls = self._baseline.calls_to(name, replacement.check.question)
            usual = (view(call.arguments, trusting=True) for call in calls if call.arguments)
            if not any(map(_holds_text, usual)):
                raise TypeError(f"{name} takes no text")
        return reference.call(None, MODULE, name, arguments, back=True)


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
