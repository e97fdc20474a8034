"""The student's calls, each beside the right value for the same call."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from grader.compare.failure import Failure
from grader.judge.calls.exchange import Exchange, view
from grader.judge.outcome import Outcome
from grader.wire.protocol import Packed
from grader.wire.values import Codec, Handle

Truth = Mapping[str, Packed]  # what the reference returned, by the key of the call
UNKNOWN: Any = object()


class Pair(NamedTuple):
    outcome: Outcome
    call: Exchange
    right: Any  # or UNKNOWN


def calls(outcomes: Sequence[Outcome]) -> Iterator[tuple[str, Outcome, Exchange]]:
    """Every call, under a key that is the same in any run which makes the same call."""
    for outcome in outcomes:
        seen: Counter[str] = Counter()
        for exchange in outcome.exchanges:
            arguments = _as_on_any_machine(exchange.arguments or Packed(b""))
            digest = blake2b(arguments.tree + arguments.bulk[: 2**16], digest_size=8).hexdigest()
            key = f"{outcome.check.name} {exchange.function}.{exchange.attribute} {digest}"
            seen[key] += 1
            yield f"{key} {seen[key]}", outcome, exchange


def _as_on_any_machine(arguments: Packed) -> Packed:
    """In a browser, numpy's integers are half as wide as where the handout was made."""
    if np.dtype(int).itemsize == 8 or not arguments.tree:
        return arguments
    args, kwargs = view(arguments, trusting=True)
    is_narrow = [isinstance(one, np.ndarray) and one.dtype == int for one in args]
    if not any(is_narrow) or any(isinstance(one, Handle) for one in args):
        return arguments
    wide = (
        one.astype(np.int64) if narrow else one for one, narrow in zip(args, is_narrow, strict=True)
    )
    return Codec(Handle, trusting=True).pack((tuple(wide), kwargs))


def truth_of(reference: Sequence[Outcome]) -> Truth:
    return {key: call.result for key, _, call in calls(reference) if call.result}


def pairs_of(name: str, outcomes: Sequence[Outcome], truth: Truth) -> list[Pair]:
    """Without a reference, as in a handout, a right value is known only where a check gave it."""
    own = [one for one in outcomes if any(call.function == name for call in one.exchanges)]
    found = []
    for key, outcome, call in calls(own):
        if call.function != name or call.inspects or call.is_abridged:
            continue
        compared = outcome.error.compared if isinstance(outcome.error, Failure) else None
        if compared and call.result and compared.actual is call.value:
            right = compared.right
        elif outcome.status == "passed" and call.result:
            right = call.value  # it may be another right answer than the reference's
        else:
            right = view(truth[key], trusting=True) if key in truth else UNKNOWN
        found.append(Pair(outcome, call, right))
    return found


def has_input(call: Exchange) -> bool:
    """Without one, the call's right value is the whole answer."""
    if call.origin and has_input(call.origin):
        return True
    return bool(call.arguments and any(view(call.arguments)))
