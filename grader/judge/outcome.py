"""Running one check against one piece of work, and deciding its status."""

from msgspec import Struct

from grader.compare.failure import Undecided
from grader.course.course import seed_for
from grader.judge import guard
from grader.judge.checks import Check, CheckInputs
from grader.judge.figures import Canvas
from grader.judge.proxy import Conversation, Exchange, Student, StudentError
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


def run_check(check: Check, remote: Remote, seed: str) -> Outcome:
    exercise = remote.work.exercise
    # The student's own chance is seeded apart from `rng`, so that it tells nothing of the inputs.
    conversation = Conversation(remote, seed_for("worker", exercise.name, check.name) % 2**62)
    canvases: list[Canvas] = []
    inputs = CheckInputs(
        Student(conversation),
        exercise.reference if check.hidden else None,
        seed_for(seed, exercise.name, check.item.name),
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
    return Outcome(check, _status(error), error, conversation.exchanges, figures)


def _status(error: BaseException | None) -> Status:
    match error:
        case None:
            return "passed"
        case Stopped():
            return error.status
        case StudentError():
            return "error"
        case Undecided() | MemoryError():
            return "review"
    return "failed"
