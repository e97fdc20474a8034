"""What a call returned, in a form that equal answers share, though they were rounded."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.digest import digest
from grader.judge.calls.exchange import Exchange, view
from grader.judge.outcome import Outcome

FIGURES = 4
MAX_NUMBERS, MAX_CALLS = 100, 50
SHORTEST_OTHER = 150  # bytes of a formula or a text. Anyone might give a shorter one


def numbers_of(call: Exchange) -> NDArray[Any] | None:
    """None if it returned anything else."""
    value = view(call.result) if call.result and not call.is_abridged else None
    parts: Any = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(part, int | float | np.number | np.ndarray) for part in parts):
        return None
    try:
        return np.concatenate([np.ravel(part) for part in parts]).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        return None


def signature(call: Exchange) -> str:
    """Nothing for an answer so plain that two people might give it by chance, such as 0 or 2.5."""
    numbers = numbers_of(call)
    if numbers is None:
        tree = call.result.tree if call.result and call.is_data else b""
        return digest(call.function, tree) if len(tree) >= SHORTEST_OTHER else ""
    texts = [f"{number:.{FIGURES - 1}e}" for number in numbers[:MAX_NUMBERS].tolist()]
    digits = "".join(re.sub(r"e.*|\D", "", text).rstrip("0") for text in set(texts))
    return digest(call.function, texts) if len(digits) >= FIGURES and len(set(digits)) > 2 else ""


def of_wrong_answers(outcomes: Sequence[Outcome], explained: Collection[str]) -> dict[str, str]:
    """Each with its function, but for the functions whose fault is known."""
    judged = (one.judged for one in outcomes if one.status == "failed" and one.judged)
    found = {signature(call): call.function for call in judged if call.function not in explained}
    return {key: function for key, function in found.items() if key}


def of_right_answers(reference: Sequence[Outcome]) -> tuple[str, ...]:
    calls = [call for outcome in reference for call in outcome.exchanges][:MAX_CALLS]
    return tuple(sorted(set(filter(None, map(signature, calls)))))
