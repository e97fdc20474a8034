"""Naming a known mistake: only when a function does, call for call, what the mistake does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
import sympy
from msgspec import Struct, field

from grader.compare.choices import is_choice, same_choice
from grader.compare.close import assert_close
from grader.compare.symbolic import assert_equivalent
from grader.judge import guard
from grader.judge.exchange import Exchange, view
from grader.judge.outcome import Outcome
from grader.result import Mistake
from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import Packed
from grader.wire.values import Handle

SECONDS = 10
SMALL = 4096


class MistakeTrace(Struct, frozen=True):
    """How one function behaves under one known mistake, by call."""

    id: str
    message: str
    function: str
    direct: bool  # the mistake is written in this function, and not in one that it uses
    wrong: dict[str, Packed]
    right: dict[str, Packed]  # a handout leaves these out
    passes: tuple[str, ...]  # the checks that the mistake gets through


class Released(Struct, frozen=True):
    """The file that lets a handout name mistakes."""

    format: int
    traces: list[MistakeTrace] = field(name="habits")  # its name in format 1


def calls(outcomes: Sequence[Outcome]) -> Iterator[tuple[str, Outcome, Exchange]]:
    """Every call, under a key that is the same in any run which makes the same call."""
    for outcome in outcomes:
        seen: Counter[str] = Counter()
        for exchange in outcome.exchanges:
            arguments = exchange.arguments or Packed(b"")
            digest = blake2b(arguments.tree + arguments.bulk[: 2**16], digest_size=8).hexdigest()
            key = f"{outcome.check.name} {exchange.function}.{exchange.attribute} {digest}"
            seen[key] += 1
            yield f"{key} {seen[key]}", outcome, exchange


def traces_of(
    id: str, message: str, defines: set[str], run: Sequence[Outcome], reference: Sequence[Outcome]
) -> list[MistakeTrace]:
    """Compare a mistake's run with the reference's."""
    truth = {key: exchange.result for key, _, exchange in calls(reference)}
    wrong: dict[str, dict[str, Packed]] = defaultdict(dict)
    right: dict[str, dict[str, Packed]] = defaultdict(dict)
    for key, outcome, exchange in calls(run):
        if exchange.result and (true := truth.get(key)):
            if same(exchange.result, true):
                right[exchange.function][key] = true
            elif outcome.status != "passed":  # else it is another right answer
                wrong[exchange.function][key] = exchange.result
    passes = tuple(outcome.check.name for outcome in run if outcome.status == "passed")
    return [
        MistakeTrace(id, message, name, name in defines, wrong[name], right[name], passes)
        for name in wrong
    ]


def diagnose(outcomes: Sequence[Outcome], traces: Sequence[MistakeTrace]) -> list[Mistake]:
    """At most one for each function: where several fit, none is named."""
    made = list(calls(outcomes))
    fits: dict[str, list[tuple[MistakeTrace, str]]] = defaultdict(list)
    try:
        with guard.cpu_limit(SECONDS):
            for trace in traces:
                if check := _fit(trace, made):
                    fits[trace.function].append((trace, check))
    except (Stopped, MemoryError):
        return []
    direct = {trace.id for found in fits.values() for trace, _ in found if trace.direct}
    named = []
    for found in fits.values():
        inherited = [pair for pair in found if pair[0].id in direct and not pair[0].direct]
        best = inherited or [pair for pair in found if pair[0].direct] or found
        if len(best) == 1:
            named.append(best[0])
    named.sort(key=lambda pair: not pair[0].direct)
    return [Mistake(trace.id, trace.message, trace.function, check) for trace, check in named]


def each_once(named: Sequence[Mistake]) -> tuple[Mistake, ...]:
    """A mistake that shows in several functions is told once, for the first of them."""
    first: dict[str, Mistake] = {}
    for mistake in named:
        first.setdefault(mistake.id, mistake)
    return tuple(first.values())


def _fit(trace: MistakeTrace, made: list[tuple[str, Outcome, Exchange]]) -> str | None:
    """The failed check that best shows the trace, or None if any call speaks against it."""
    showing = []
    for key, outcome, exchange in made:
        passed, name = outcome.status == "passed", outcome.check.name
        if exchange.function != trace.function or (passed and name in trace.passes):
            continue
        if known := trace.wrong.get(key) or trace.right.get(key):
            if not (exchange.result and same(exchange.result, known)):
                return None
            if key in trace.wrong and not passed:
                showing.append(outcome.check)
        elif name in trace.passes and all(e.function == trace.function for e in outcome.exchanges):
            return None
    return max(showing, key=lambda check: check.points).name if showing else None


def same(theirs: Packed, known: Packed) -> bool:
    if theirs == known:
        return True
    small = all(len(packed.tree) + len(packed.bulk) < SMALL for packed in (theirs, known))
    return (_remembered if small else _same_packed)(theirs, known)


def _same_packed(theirs: Packed, known: Packed) -> bool:
    try:
        return _same(view(theirs), view(known, trusting=True))
    except Exception:  # a comparison that fails, is undecided or makes no sense
        return False


_remembered = lru_cache(maxsize=1024)(_same_packed)


def _same(theirs: Any, known: Any) -> bool:
    if known is None or isinstance(known, Handle):  # what a handle does is compared call by call
        return type(theirs) is type(known)
    if isinstance(known, dict) and not any(isinstance(value, str) for value in known.values()):
        return theirs.keys() == known.keys() and all(
            _same(theirs[key], known[key]) for key in known
        )
    parts = list(known) if isinstance(known, list | tuple | set | frozenset) else [known]
    if isinstance(known, dict) or any(isinstance(part, str) for part in parts):
        return is_choice(known) and same_choice(theirs, known)
    if isinstance(known, set | frozenset):
        return bool(set(theirs) == known)
    if any(isinstance(part, sympy.Basic) and part.free_symbols for part in parts):
        assert_equivalent(theirs, known)
    elif isinstance(known, tuple) and not all(map(np.isscalar, known)):
        return all(_same(*pair) for pair in zip(theirs, known, strict=True))
    else:
        assert_close(theirs, known)
    return True
