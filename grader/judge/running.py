"""Running one check against one piece of work."""

from typing import Any

from msgspec.structs import asdict, replace

from grader.compare import typed
from grader.compare.failure import Undecided
from grader.course.course import PUBLIC_SEED, seed_for
from grader.judge import guard
from grader.judge.calls.channel import OPEN, Channel, Rules
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.workers import Workers
from grader.judge.judged_call import judged_call
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.suite.checks import Check
from grader.judge.suite.figures import Canvas
from grader.judge.suite.fixtures import CheckInputs
from grader.judge.suite.model_answer import Reference
from grader.judge.suite.session import seed_global_generators
from grader.result import Status
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.wire.protocol import TOOLS

_BY_A_CHANGE = "It passes only because the function changes a value that the check gave it."


def run_check(
    check: Check, workers: Workers, seed: str, rules: Rules = OPEN, chance: str = ""
) -> Outcome:
    """A public check has the public seed. `chance` seeds `random` and `np.random` in its place."""
    seed = seed if check.hidden else PUBLIC_SEED
    rules = rules._replace(imported=check.imported, copies_back=check.imported)
    outcome, saw_change = _run(check, workers, seed, rules, chance)
    # The visible part of an nbgrader cell has been run already, and may have changed an object.
    is_repeat = check.imported and any(
        call.origin and call.arguments and call.function in workers.called
        for call in outcome.exchanges
    )
    if outcome.status in ("failed", "error") and (workers.was_disturbed or is_repeat):
        workers.close()
        outcome, saw_change = _run(check, workers, seed, rules, chance)
    workers.called |= {call.function for call in outcome.exchanges if call.arguments}
    # A function could zero its input and so pass. A test may also accept work done in place.
    if saw_change and outcome.status == "passed" and not check.in_place:
        rules = rules._replace(copies_back=False)
        outcome, _ = _run(check, workers, seed, rules, chance)
        if outcome.status != "passed":  # the function may remember the first run
            workers.close()
            outcome, _ = _run(check, workers, seed, rules, chance)
        if outcome.status != "passed":
            return replace(outcome, status="review", doubt=_BY_A_CHANGE)
    return outcome


def _run(
    check: Check, workers: Workers, seed: str, rules: Rules, chance: str
) -> tuple[Outcome, bool]:
    """Also whether the student's code changed an argument."""
    channel = Channel(workers, rules.until or workers.work.end_of(check.scope), rules)
    # An imported check also depends on which of its variables the student's functions read.
    shared = workers.work.globals_read.intersection(check.variables) if check.imported else ()
    precedents, run = check.file.precedents, (check.index, seed, chance, rules.copies_back, shared)
    is_ordinary = not (rules.edited or rules.alter or rules.lend or rules.given)
    conversation, error = None, None
    canvases: list[Canvas] = []
    typed.READ.clear()
    try:
        with guard.cpu_limit(max(workers.source.judge_seconds, 2 * workers.work.exercise.seconds)):
            if is_ordinary and (precedent := precedents.follow(run, channel)):
                return _from(channel, asdict(precedent[0])), precedent[1]
            with check.beginning():
                inputs = _inputs(check, channel, seed, chance, canvases)
                conversation = inputs.conversation
                check.run(inputs)
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    conversation = conversation or Conversation(channel)
    if any((call.handle, call.attribute) == (TOOLS, "library") for call in conversation.exchanges):
        channel.workers.close()  # a library may have been left patched
    outcome = _outcome(check, conversation, error, canvases)
    if is_ordinary and (outcome.error is None or isinstance(outcome.error, AssertionError)):
        is_kept = precedents.keep(run, conversation, (outcome, conversation.saw_change))
        if is_kept and error:  # its frames hold all that the check and this work have made
            error.__traceback__ = error.__context__ = error.__cause__ = None
    return outcome, conversation.saw_change


def _inputs(
    check: Check, channel: Channel, seed: str, chance: str, canvases: list[Canvas]
) -> CheckInputs:
    exercise = channel.workers.work.exercise
    name = exercise.first_name
    seed_global_generators(seed_for(chance or seed, check.case, name))
    # The student's own chance is seeded apart from `rng`, so that it tells nothing of the inputs.
    _, bracket, number = check.name.partition("[")
    own_seed = seed_for("worker", name, check.case.partition("[")[0] + bracket + number) % 2**62
    return CheckInputs(
        Conversation(channel, own_seed, str(check.file.path)),
        lambda: Reference(exercise if check.hidden else None, check.scope),
        seed_for(seed, name, check.case),
        canvases,
    )


def _outcome(
    check: Check, conversation: Conversation, error: BaseException | None, canvases: list[Canvas]
) -> Outcome:
    error = conversation.stopped or error
    if isinstance(error, MachineFault):
        raise error
    is_unwritten = isinstance(error, Stopped) and error.status == "missing"
    if is_unwritten and check.in_parts and conversation.work.questions.written(check.question):
        error = Undecided("A part is not written yet, and the others may earn marks.")
    if error is None and not conversation.exchanges:
        error = Undecided("The check passed without calling any of the student's code.")
    found = {
        "check": check,
        "status": _status(error),
        "error": error,
        "exchanges": conversation.exchanges,
        "judged": judged_call(conversation.exchanges, error, str(check.file.path)),
        "figures": [canvas.figure for canvas in canvases if canvas.figure.series],
        "inputs": conversation.transcript.inputs,
        "lent": conversation.lent,
        "readings": tuple(typed.READ),
    }
    return _from(conversation.channel, found)


def _from(channel: Channel, found: dict[str, Any]) -> Outcome:
    """The one place where an outcome is declared public."""
    is_public = channel.workers.is_public and channel.rules.worker != "secret"
    kind = PublicOutcome if is_public else Outcome
    found |= {"loading": channel.workers.loading, "until": channel.until}
    found["replaced"] = tuple(channel.workers.data)
    return kind(**found)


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
