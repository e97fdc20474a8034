"""Choice and matching questions."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from grader.compare.display import show
from grader.compare.failure import Failure, wrong_kind
from grader.compare.numbers import ANSWER


def assert_choice(answer: Any, right: Any) -> None:
    """Fail unless exactly the right options are chosen, or (for dicts) every key is matched."""
    __tracebackhide__ = True
    if labels(answer) is None:
        raise wrong_kind(ANSWER, answer, "a choice among the options")
    if not same_choice(answer, right):
        raise Failure(
            f"The right choice is {show(right)}.",
            discreet="That is not the right choice.",
            giveaway=True,
            actual=answer,
        )


def assert_options(answer: Any, options: Collection[str], keys: Collection[str] = ()) -> None:
    """For a public check: fail unless the answer chooses among `options`, right or wrong.

    With `keys`, the answer must be a dict that gives a choice for each of them.
    """
    __tracebackhide__ = True
    allowed = {option.casefold() for option in options}
    chosen = labels(answer, letters=all(len(option) == 1 for option in allowed))
    if keys and not (isinstance(chosen, dict) and chosen.keys() == {k.casefold() for k in keys}):
        raise wrong_kind(ANSWER, answer, f"a dict with the keys {show(list(keys))}")
    for choice in chosen.values() if keys else [chosen]:
        if not isinstance(choice, frozenset) or not choice or not choice <= allowed:
            raise Failure(f"Choose among {show(list(options))}.", actual=answer)


def same_choice(answer: Any, right: Any) -> bool:
    wanted = labels(right)
    choices = wanted.values() if isinstance(wanted, dict) else [wanted]
    letters = all(len(label) == 1 for choice in choices for label in choice)
    return bool(labels(answer, letters=letters) == wanted)


def labels(answer: Any, *, letters: bool = False) -> Any:
    """A choice in one form, however it was typed: "B", "a, c", ["a", "c"] or, for letters, "ac"."""
    if isinstance(answer, dict):
        return {
            str(key).strip().casefold(): labels(one, letters=letters) for key, one in answer.items()
        }
    parts = answer.ravel().tolist() if isinstance(answer, np.ndarray) else answer
    parts = parts if isinstance(parts, list | tuple | set | frozenset) else [parts]
    if not all(isinstance(part, str | int) for part in parts):
        return None
    words = [word for part in parts for word in re.findall(r"[\w-]+", str(part).casefold())]
    words = [word for word in words if word != "and"]
    return frozenset("".join(words) if letters else words)
