"""Naming a known mistake: only when a function does, call for call, what the mistake does."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from msgspec import Struct, field
from msgspec.structs import replace

from grader.compare.choices import is_choice, same_choice
from grader.compare.close import assert_close
from grader.compare.symbolic import assert_equivalent
from grader.digest import digest
from grader.judge import guard
from grader.judge.calls.exchange import Exchange, view
from grader.judge.outcome import Outcome
from grader.judge.pairs import Truth, calls
from grader.result import Mistake
from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import Packed
from grader.wire.values import Codec, Handle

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
    raises: dict[str, str] = {}


class Released(Struct, frozen=True):
    """The file that lets a handout name mistakes."""

    format: int
    traces: list[MistakeTrace] = field(name="habits")  # its name in format 1
    rounding: dict[str, int] = {}  # by answer: to round to so many decimals costs marks
    by_hand: list[str] = []  # the questions that a person marks, under hidden checks


def traces_of(
    id: str, message: str, defines: set[str], run: Sequence[Outcome], truth: Truth
) -> list[MistakeTrace]:
    """Compare a mistake's run with the reference's."""
    wrong: dict[str, dict[str, Packed]] = defaultdict(dict)
    right: dict[str, dict[str, Packed]] = defaultdict(dict)
    raises: dict[str, dict[str, str]] = defaultdict(dict)
    for key, outcome, call in calls(run):
        if call.raised and outcome.status == "error":
            raises[call.function][key] = _kind_of_error(call)
        elif call.result and (true := truth.get(key)):
            if same(call.result, true):
                right[call.function][key] = true
            elif outcome.status != "passed":  # else it is another right answer
                wrong[call.function][key] = call.result
    passes = tuple(outcome.check.name for outcome in run if outcome.status == "passed")
    return [
        MistakeTrace(
            id, message, name, name in defines, wrong[name], right[name], passes, raises[name]
        )
        for name in dict.fromkeys([*wrong, *raises])
    ]


def diagnose(
    runs_of: Callable[[str], Sequence[Outcome]], traces: Sequence[MistakeTrace], truth: Truth
) -> list[Mistake]:
    """At most one for each function: where several fit, none is named."""
    named = []
    try:
        with guard.cpu_limit(SECONDS):
            for function in dict.fromkeys(trace.function for trace in traces):
                own = [trace for trace in traces if trace.function == function]
                named += _only_fit(own, runs_of(function), truth)
    except (Stopped, MemoryError):
        return []
    named.sort(key=lambda pair: not pair[0].direct)
    return [Mistake(trace.id, trace.message, trace.function, check) for trace, check in named]


def _only_fit(
    traces: Sequence[MistakeTrace], outcomes: Sequence[Outcome], truth: Truth
) -> list[tuple[MistakeTrace, str]]:
    function = traces[0].function
    outcomes = [one for one in outcomes if any(call.function == function for call in one.exchanges)]
    if all(one.status == "passed" for one in outcomes):
        return []
    made = [one for one in calls(outcomes) if one[2].function == function]
    fits = [(trace, check) for trace in traces if (check := _fit(trace, made))]
    if not fits:
        partly = [part for trace in traces for part in _in_one_output(trace, truth)]
        fits = [(trace, check) for trace in partly if (check := _fit(trace, made))]
    best = [pair for pair in fits if pair[0].direct] or fits
    return best[:1] if len({trace.id for trace, _ in best}) == 1 else []


def _in_one_output(trace: MistakeTrace, truth: Truth) -> Iterator[MistakeTrace]:
    """The mistake as it would be if it were made in one item of a tuple, and not in the others."""
    if not trace.wrong or not trace.wrong.keys() <= truth.keys():
        return
    pairs = {
        key: (view(value, trusting=True), view(truth[key], trusting=True))
        for key, value in trace.wrong.items()
    }
    sizes = {len(one) if isinstance(one, tuple) else 0 for pair in pairs.values() for one in pair}
    codec = Codec(Handle, trusting=True)
    for index in range(sizes.pop() if len(sizes) == 1 else 0):
        mixed = {
            key: codec.pack((*right[:index], wrong[index], *right[index + 1 :]))
            for key, (wrong, right) in pairs.items()
        }
        wrong = {key: value for key, value in mixed.items() if not same(value, truth[key])}
        unaffected = {key: truth[key] for key in mixed.keys() - wrong.keys()}
        yield replace(trace, wrong=wrong, right=trace.right | unaffected)


def each_once(named: Sequence[Mistake]) -> tuple[Mistake, ...]:
    """A mistake that shows in several functions is told once, for the first of them."""
    first: dict[str, Mistake] = {}
    for mistake in named:
        first.setdefault(mistake.id, mistake)
    return tuple(first.values())


def _fit(trace: MistakeTrace, made: list[tuple[str, Outcome, Exchange]]) -> str | None:
    """The failed check that best shows the trace, or None if any call speaks against it."""
    showing = []
    for key, outcome, call in made:
        passed, name = outcome.status == "passed", outcome.check.name
        if passed and name in trace.passes:
            continue
        if key in trace.raises:
            if _kind_of_error(call) != trace.raises[key]:
                return None
            showing.append(outcome.check)
        elif call.raised and trace.wrong:
            continue  # a second fault, at an edge, does not undo the first
        elif known := trace.wrong.get(key) or trace.right.get(key):
            if not (call.result and same(call.result, known)):
                return None
            if key in trace.wrong and not passed:
                showing.append(outcome.check)
        elif (
            name in trace.passes
            and outcome.status != "error"
            and all(one.function == trace.function for one in outcome.exchanges)
        ):
            return None
    return max(showing, key=lambda check: check.points).name if showing else None


def _kind_of_error(call: Exchange) -> str:
    """Without its numbers, and as a digest, since its text may quote the course's own files."""
    text = f"{call.raised.name}: {call.raised.text}" if call.raised else ""
    return digest(re.sub(r"\d+", "", text))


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
