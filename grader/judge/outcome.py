"""Running one check against one piece of work, and deciding its status."""

from collections.abc import Collection

from msgspec import Struct

from grader.compare.failure import Undecided
from grader.course.course import seed_for
from grader.judge import guard
from grader.judge.checks import Check
from grader.judge.classes import raised_by_student
from grader.judge.conversation import Conversation, Exchange
from grader.judge.figures import Canvas
from grader.judge.fixtures import CheckInputs
from grader.judge.remote import Remote
from grader.result import Figure, Status
from grader.sandbox.interruptions import MachineFault, Stopped

MIN_JUDGE_SECONDS = 10


class Outcome(Struct, frozen=True):
    check: Check
    status: Status
    error: BaseException | None
    exchanges: list[Exchange]
    figures: list[Figure]
    inputs: list[str]  # digests of the data that the student's code was given
    excuse: str = ""  # why a failure was turned into a review


def run_check(
    check: Check, remote: Remote, seed: str, withheld: Collection[str] = (), chance: str = ""
) -> Outcome:
    """The run stops short of giving the student's code any input that is `withheld`.

    `chance` seeds `random` and `np.random` in the check, if that is not to follow from `seed`.
    """
    exercise = remote.work.exercise
    # The student's own chance is seeded apart from `rng`, so that it tells nothing of the inputs.
    conversation = Conversation(
        remote, seed_for("worker", exercise.name, check.name) % 2**62, withheld
    )
    canvases: list[Canvas] = []
    inputs = CheckInputs(
        conversation,
        exercise.reference if check.hidden else None,
        seed_for(seed, exercise.name, check.case),
        seed_for(chance or seed, check.case, exercise.name),
        canvases,
    )
    error: BaseException | None = None
    try:
        with guard.cpu_limit(max(MIN_JUDGE_SECONDS, 2 * exercise.seconds)):
            check.run(inputs)
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    error = conversation.stopped or error
    if isinstance(error, MachineFault):
        raise error
    if error is None and not conversation.exchanges:
        error = Undecided("The check passed without calling any of the student's code.")
    figures = [canvas.figure for canvas in canvases if canvas.figure.series]
    return Outcome(
        check, _status(error), error, conversation.exchanges, figures, conversation.inputs
    )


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
