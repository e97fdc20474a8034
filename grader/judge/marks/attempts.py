"""Whether a wrong answer is a real attempt. Only then may others borrow the right one in its place.

It must give the right kind of value, and one that varies with its input where the reference's does.
"""

import ast
import contextlib
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from grader.judge.calls.channel import Channel, Rules
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.exchange import Exchange, view
from grader.judge.calls.workers import Workers
from grader.judge.marks.dependence import Answer, Dependence
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.wire.protocol import MODULE
from grader.wire.sketch import numbers, sketch
from grader.wire.values import Handle

MAX_PROBES = 4


def input_level(answer: Answer, dependence: Dependence) -> int:
    """What its source shows it to be worked out from.

    2 is its arguments or the course's data, 1 only numbers that are typed in above, 0 nothing.
    """
    nodes, work = list(ast.walk(answer.step.node)), dependence.work
    if parameters := {node.arg for node in nodes if isinstance(node, ast.arg)}:
        return 2 * any(isinstance(node, ast.Name) and node.id in parameters for node in nodes)
    if answer.name in work.exercise.parameters and not answer.step.is_definition:
        return 2  # such as a library's function under this name
    sources = dependence.sources(answer, surely=False) - {answer.source}
    others = [source.step for source in sources if not source.step.is_import]
    reads_a_file = any(step.file_names for step in (answer.step, *others))
    if reads_a_file or not all(map(work.is_written, others)):
        return 2
    return 1 if others else 0


def looks_attempted(
    own: Sequence[Exchange], right: Sequence[Exchange], workers: Workers, until: int
) -> bool:
    """`own` and `right` are the checks' calls to the student's answer and to the reference's."""
    right = [call for call in right if call.result and not call.is_abridged and not call.inspects]
    if not right:
        return True
    # A check ends at its first wrong value, so the student's function is asked about the others.
    distinct = list({call.result: call for call in right if call.is_data}.values())[:MAX_PROBES]
    probed = [value for call in distinct for value in _probe(call, workers, until)]
    values = probed or [call.value for call in own if call.result]
    if all(map(_is_empty, values)) and not any(_is_empty(call.value) for call in right):
        return False
    if not {_kind(call.value) for call in right} & set(map(_kind, values)):
        return False
    return len(probed) < 2 or _varies(probed) or not _varies([call.value for call in distinct])


def is_part_of(value: Any, wholes: Sequence[Any]) -> bool:
    """Whether it is just one of these values, or one item of them."""
    for whole in wholes:
        items = whole.values() if isinstance(whole, dict) else whole
        is_small = _kind(whole) == "collection" and len(whole) <= 20
        for part in (whole, *(items if is_small else ())):
            with contextlib.suppress(TypeError, ValueError):
                if np.array_equal(numbers(part), numbers(value)):
                    return True
    return False


def _probe(call: Exchange, workers: Workers, until: int) -> list[Any]:
    """What the student's function returns for these arguments, if it does."""
    arguments = view(call.arguments, trusting=True) if call.arguments else None
    if not arguments or any(
        isinstance(one, Handle) for one in (*arguments[0], *arguments[1].values())
    ):
        return []
    conversation = Conversation(Channel(workers, until, Rules(worker="secret")))
    try:
        return [conversation.call(None, MODULE, call.function, arguments)]
    except (MachineFault, KeyboardInterrupt):
        raise
    except (Exception, Stopped, SystemExit):
        return []


def _kind(value: Any) -> str:
    if value is None or value is ...:
        return "nothing"
    if isinstance(value, str | bytes):
        return "text"
    if isinstance(value, Handle):
        return "object"
    is_sized = isinstance(value, Collection) and getattr(value, "ndim", 1) > 0
    return "collection" if is_sized or hasattr(value, "rows") else "number"


def _is_empty(value: Any) -> bool:
    return _kind(value) == "collection" and isinstance(value, Collection) and len(value) == 0


def _varies(values: Sequence[Any]) -> bool:
    """Arrays of nothing but zeros do not, whatever their lengths."""
    if any(_kind(value) == "object" for value in values):
        return True
    with contextlib.suppress(TypeError, ValueError):
        if len(np.unique(np.concatenate([numbers(value).ravel() for value in values]))) < 2:
            return False
    return len({sketch(value).tobytes() for value in values}) > 1
