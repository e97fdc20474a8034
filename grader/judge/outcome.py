"""Running one check against one piece of work, and deciding its status."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.compare.failure import Failure, Undecided
from grader.course.course import seed_for
from grader.judge import guard
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.conversation import OPEN, Conversation, Rules
from grader.judge.calls.exchange import Exchange
from grader.judge.calls.workers import Remote
from grader.judge.suite.checks import Check
from grader.judge.suite.figures import Canvas
from grader.judge.suite.fixtures import CheckInputs
from grader.judge.suite.reference import Reference
from grader.result import Exhibit, Figure, Status
from grader.sandbox.interruptions import MachineFault, Stopped


class Outcome(Struct, frozen=True):
    check: Check
    status: Status
    error: BaseException | None = None
    exchanges: list[Exchange] = []
    figures: list[Figure] = []
    inputs: list[str] = []  # digests of the data that the student's code was given
    excuse: str = ""  # why a failure was turned into a review
    tainted: bool = False  # its worker had seen a secret, so nothing that it gave may be shown
    lent: list[Any] = []  # the functions that the check handed over
    smaller: "Outcome | None" = None  # the same failure on a small input, to be shown instead
    exhibit: Exhibit | None = None  # of a manual check

    @property
    def is_wrong_choice(self) -> bool:
        return isinstance(self.error, Failure) and bool(self.error.explanation)


def run_check(
    check: Check, remote: Remote, seed: str, rules: Rules = OPEN, chance: str = ""
) -> Outcome:
    """`chance` seeds `random` and `np.random` in the check, where `seed` is not to."""
    work = remote.work
    remote.until = work.end_of(check.question, check.names)
    rules = rules._replace(exact=check.imported, copies_back=check.imported)
    outcome, saw_change = _run(check, remote, seed, rules, chance)
    # A function could zero its input and so pass, unless the check holds of the original too.
    if saw_change and outcome.status == "passed" and not check.in_place:
        outcome, _ = _run(check, remote, seed, rules._replace(copies_back=False), chance)
    return outcome


def _run(
    check: Check, remote: Remote, seed: str, rules: Rules, chance: str
) -> tuple[Outcome, bool]:
    """Also whether the student's code changed an argument."""
    exercise = remote.work.exercise
    # The student's own chance is seeded apart from `rng`, so that it tells nothing of the inputs.
    own_seed = seed_for("worker", exercise.name, check.name) % 2**62
    conversation = Conversation(remote, own_seed, rules)
    precedents = check.file.precedents
    run = (check.index, seed, chance, rules.copies_back)
    is_ordinary = not (rules.edited or rules.alter or rules.lend)
    canvases: list[Canvas] = []
    error: BaseException | None = None
    try:
        with guard.cpu_limit(remote.judge_seconds):
            if is_ordinary and (precedent := precedents.follow(run, conversation)):
                outcome, saw_change = precedent
                return replace(outcome, tainted=remote.saw_secret), saw_change
            check.run(_inputs(check, conversation, seed, chance, canvases))
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    outcome = _outcome(check, conversation, error, canvases)
    if is_ordinary and (outcome.error is None or isinstance(outcome.error, AssertionError)):
        is_kept = precedents.keep(run, conversation, (outcome, conversation.saw_change))
        if is_kept and error:  # its frames hold all that the check and this work have made
            error.__traceback__ = error.__context__ = error.__cause__ = None
    return outcome, conversation.saw_change


def _inputs(
    check: Check, conversation: Conversation, seed: str, chance: str, canvases: list[Canvas]
) -> CheckInputs:
    exercise = conversation.remote.work.exercise
    return CheckInputs(
        conversation,
        lambda: Reference(exercise if check.hidden else None, check.question, check.names),
        seed_for(seed, exercise.name, check.case),
        seed_for(chance or seed, check.case, exercise.name),
        canvases,
    )


def _outcome(
    check: Check, conversation: Conversation, error: BaseException | None, canvases: list[Canvas]
) -> Outcome:
    error = conversation.stopped or error
    if isinstance(error, MachineFault):
        raise error
    if error is None and not conversation.exchanges:
        error = Undecided("The check passed without calling any of the student's code.")
    return Outcome(
        check,
        _status(error),
        error,
        conversation.exchanges,
        [canvas.figure for canvas in canvases if canvas.figure.series],
        conversation.transcript.inputs,
        tainted=conversation.remote.saw_secret,
        lent=conversation.lent,
    )


def culprit(outcome: Outcome) -> Exchange | None:
    """The call whose value was found wrong, or else the last, if all were to one function."""
    if isinstance(outcome.error, Failure):
        for exchange in reversed(outcome.exchanges):
            parts = exchange.value if isinstance(exchange.value, tuple | list) else ()
            if any(part is outcome.error.actual for part in (exchange.value, *parts)):
                return exchange
        if len({exchange.function for exchange in outcome.exchanges}) > 1:
            return None
    return outcome.exchanges[-1] if outcome.exchanges else None


def _status(error: BaseException | None) -> Status:
    match error:
        case None:
            return "passed"
        case Stopped():
            return error.status
        case _ if raised_by_student(error):
            return "error"
        case Undecided() | MemoryError():
            return "review"
    return "failed"
