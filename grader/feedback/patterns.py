"""A clue from the values that a wrong answer gives: whole, or output by output."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import sympy

from grader.feedback.relations import Sample, relation, same
from grader.judge.calls.exchange import Exchange, view
from grader.judge.pairs import UNKNOWN, Pair, has_input
from grader.judge.work import Work
from grader.wire.sketch import numbers
from grader.wire.tables import is_table

POINTS = 4  # at which a formula is compared
MAX_CALLS = 40
MAX_SWAPPED = 4
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def pattern(name: str, pairs: Sequence[Pair], work: Work) -> str:
    """A sentence that is true of every call whose right value is known, or nothing."""
    known = [
        one for one in pairs if one.right is not UNKNOWN and one.call.result and one.call.is_data
    ]
    known.sort(key=lambda one: one.outcome.status == "passed")
    if not known or len({one.call.attribute for one in known}) > 1:
        return ""
    known = known[:MAX_CALLS]
    first = known[0].call
    is_variable = first.arguments is None and not first.origin
    whole = f"`{name}`" if is_variable else f"what `{name}` returns"
    if first.origin:
        whole = f"what comes from the result of `{name}`"
    opening = "On every call, " if has_input(first) else ""
    try:
        said = _of_whole(whole, known, work) or _of_parts(whole, known, work)
    except (TypeError, ValueError, ArithmeticError):  # the two are not even of one kind
        return ""
    sentence = f"{opening}{said}."
    return sentence[0].upper() + sentence[1:] if said else ""


def _of_whole(whole: str, pairs: Sequence[Pair], work: Work) -> str:
    if isinstance(pairs[0].right, tuple) and _are_swapped(pairs, work):
        return f"{whole} has the right items in the wrong order"
    try:
        words = relation(_samples(pairs, work, None))
    except (TypeError, ValueError):
        return ""
    return f"{whole} {words}" if words else ""


def _of_parts(whole: str, pairs: Sequence[Pair], work: Work) -> str:
    clauses: list[str] = []
    wrong = 0
    parts = dict(_parts(pairs, work))
    for key, label in parts.items():
        try:
            samples = _samples(pairs, work, key)
        except (TypeError, ValueError, LookupError):
            wrong += not all(
                np.array_equal(_part(one.call.value, key), one.right[key]) for one in pairs
            )
            continue
        wrong += not all(same(one.theirs, one.right) for one in samples)
        if words := relation(samples):
            clauses.append(f"{label} of {whole if not clauses else 'it'} {words}")
    rest = ". The rest is right" if wrong == len(clauses[:2]) < len(parts) else ""
    return ", and ".join(clauses[:2]) + rest if clauses else ""


def _parts(pairs: Sequence[Pair], work: Work) -> Iterator[tuple[Any, str]]:
    """A key is named only if the student has it in sight, since it might come from hidden data."""
    right = pairs[0].right
    if isinstance(right, tuple) and len(right) <= len(_ORDINALS):
        yield from ((index, f"the {_ORDINALS[index]} item") for index in range(len(right)))
    elif isinstance(right, dict) or (is_table(right) and right.ndim == 2):
        kind = "entry" if isinstance(right, dict) else "column"
        in_sight = work.exercise.source + work.file.source
        keys = [key for key in right if isinstance(key, str) and key in in_sight]
        if len(keys) == len(list(right)):
            yield from ((key, f"the {kind} `{key}`") for key in keys)


def _part(value: Any, key: Any) -> Any:
    try:
        return value if key is None else value[key]
    except LookupError:
        raise ValueError("it lacks that part") from None


def _are_swapped(pairs: Sequence[Pair], work: Work) -> bool:
    count = len(pairs[0].right)
    if count > MAX_SWAPPED or not all(isinstance(one.call.value, tuple | list) for one in pairs):
        return False
    theirs = [[_at_points(item) for item in one.call.value] for one in pairs]
    right = [[_at_points(item) for item in one.right] for one in pairs]
    orders = [
        order
        for order in permutations(range(count))
        if all(
            len(given) == len(wanted) == count
            and all(same(given[place], wanted[index]) for index, place in enumerate(order))
            for given, wanted in zip(theirs, right, strict=True)
        )
    ]
    return bool(orders) and tuple(range(count)) not in orders


def _at_points(value: Any) -> Any:
    return np.array([numbers(value, point) for point in range(POINTS if _is_formula(value) else 1)])


def _samples(pairs: Sequence[Pair], work: Work, key: Any) -> list[Sample]:
    samples = []
    for one in pairs:
        theirs, right = _part(one.call.value, key), _part(one.right, key)
        if is_table(right) and is_table(theirs) and set(theirs.index) != set(right.index):
            theirs = theirs.to_numpy()  # so its labels say nothing about the order
            right = right.to_numpy()
        arguments = _arguments(one.call, work)
        for point in range(POINTS if _is_formula(right) else 1):
            sample = Sample(
                numbers(theirs, point), numbers(right, point), _quantities(arguments, point)
            )
            if np.isfinite(sample.right).any():
                samples.append(sample)
    if not samples:
        raise ValueError("it has no numbers")
    return samples


def _is_formula(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_is_formula, value[:10]))
    return isinstance(value, sympy.Basic | sympy.MatrixBase) and bool(value.free_symbols)


def _arguments(call: Exchange, work: Work) -> dict[str, Any]:
    if call.origin or not call.arguments:
        return {}
    args, kwargs = view(call.arguments, trusting=True)
    names = work.exercise.parameters.get(call.function, [])
    given = dict(zip(names, args, strict=False)) | kwargs
    return {name: given[name] for name in names if name in given}


def _quantities(arguments: dict[str, Any], point: int) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in arguments.items():
        if isinstance(value, int | float | np.number | sympy.Expr):
            found[f"`{name}`"] = float(numbers(value, point))
        elif getattr(value, "ndim", 1) == 2:
            found[f"the number of rows of `{name}`"] = value.shape[0]
            found[f"the number of columns of `{name}`"] = value.shape[1]
        elif isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
            found[f"the length of `{name}`"] = len(value)
    return found
