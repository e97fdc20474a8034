"""Choice and matching questions."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from grader.compare.display import show
from grader.compare.failure import Failure, wrong_kind
from grader.compare.numbers import ANSWER
from grader.compare.plain import plain
from grader.errors import nearest
from grader.text import folded


def assert_choice(answer: Any, right: Any, why: Mapping[str, str] | None = None) -> None:
    """Fail unless exactly the right options are chosen, or (for dicts) every key is matched.

    `why` has a sentence for each option, or each key. Final feedback shows those that the student
    got wrong.
    """
    __tracebackhide__ = True
    if not is_choice(answer):
        raise wrong_kind(ANSWER, answer, "a choice among the options")
    if not same_choice(answer, right):
        raise Failure(
            f"The right choice is {show(right)}.",
            discreet="That is not the right choice.",
            giveaway=True,
            actual=answer,
            explanation=_explanation(answer, right, why or {}),
        )


def assert_options(answer: Any, options: Collection[str], keys: Collection[str] = ()) -> None:
    """For a public check: fail unless the answer chooses among `options`, right or wrong.

    With `keys`, the answer must be a dict that gives a choice for each of them.
    """
    __tracebackhide__ = True
    allowed = set(map(_normalised, options))
    if keys and not (
        isinstance(answer, dict) and _by_key(answer).keys() == set(map(_normalised, keys))
    ):
        raise wrong_kind(ANSWER, answer, f"a dict with the keys {show(list(keys))}")
    for choice in answer.values() if keys else [answer]:
        readings = _readings(choice)
        if not any(reading and reading <= allowed for reading in readings):
            strangers = [part for part in _parts(choice) or () if _normalised(part) not in allowed]
            advice = nearest(strangers[0], list(map(str, options))) if strangers else ""
            raise Failure(f"Choose among {show(list(options))}.{advice}", actual=answer)


def is_choice(answer: Any) -> bool:
    return isinstance(answer, dict) or _parts(answer) is not None


def same_choice(answer: Any, right: Any) -> bool:
    if isinstance(right, dict) or isinstance(answer, dict):
        if not (isinstance(right, dict) and isinstance(answer, dict)):
            return False
        given, wanted = _by_key(answer), _by_key(right)
        return given.keys() == wanted.keys() and all(
            same_choice(given[key], wanted[key]) for key in wanted
        )
    return _meant(right) in _readings(answer)


def _explanation(answer: Any, right: Any, why: Mapping[str, str]) -> str:
    if isinstance(right, dict):
        given = _by_key(answer) if isinstance(answer, dict) else {}
        wanted = _by_key(right)
        wrong = {key for key in wanted if not same_choice(given.get(key), wanted[key])}
        count = f"{len(wrong)} of your {len(wanted)} matches {'is' if len(wrong) == 1 else 'are'}"
        count += " not right."
    else:
        options = _meant(right)
        differences = [set(reading ^ options) for reading in _readings(answer)]
        wrong = sorted(differences, key=len)[0] if differences else set(options)
        count = f"You chose {len(wrong - options)} that should be left out"
        count += f", and left out {len(wrong & options)} that should be chosen."
    reasons = [f"About {name}: {text}" for name, text in why.items() if _normalised(name) in wrong]
    return "\n".join(reasons) or count


def _meant(right: Any) -> frozenset[str]:
    parts = _parts(right) or []
    # An author may list several words in one text, as a student may.
    if isinstance(right, str) and all(re.fullmatch(r"\w+", part) for part in _listed(right)):
        parts = _listed(right)
    return frozenset(map(_normalised, parts))


def _readings(answer: Any) -> list[frozenset[str]]:
    """The sets of options that it can mean: as it stands, as a list in words, or as letters."""
    parts = _parts(answer)
    if parts is None:
        return []
    listed = [piece for part in parts for piece in _listed(part)]
    words = [word for piece in listed for word in piece.split()]
    readings = [frozenset(map(_normalised, pieces)) for pieces in (parts, listed, words)]
    letters = "".join(map(_normalised, words))
    is_numeral = re.fullmatch("[ivx]+", letters)
    are_letters = letters.isalpha() and len(set(letters)) == len(letters) and not is_numeral
    return [*readings, frozenset(letters)] if are_letters else readings


def _parts(answer: Any) -> list[str] | None:
    answer = plain(answer)
    parts = answer.ravel().tolist() if isinstance(answer, np.ndarray) else answer
    parts = parts if isinstance(parts, list | tuple | set | frozenset) else [parts]
    return (
        list(map(str, parts))
        if all(isinstance(part, str | int | float | np.integer | np.bool_) for part in parts)
        else None
    )


def _listed(text: str) -> list[str]:
    """Split at commas and at "and", but not inside brackets: (1, 2) is not (2, 1)."""
    pieces, depth = [""], 0
    for token in re.split(r"([,;&()\[\]]|\band\b)", text, flags=re.IGNORECASE):
        if token in ("(", "["):
            depth += 1
        elif token in (")", "]"):
            depth = max(0, depth - 1)
        if token.lower() in (",", ";", "&", "and") and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    return [piece.strip() for piece in pieces if piece.strip()]


def _normalised(option: object) -> str:
    """Without letter case, spaces, or the marks around a label such as (a). Every sign counts."""
    text = "".join(folded(str(option)).split()).removesuffix(".")
    label = re.fullmatch(r"""[(\["']?(\w+)[)\]"']?""", text)
    return label[1] if label else text


def _by_key(choices: dict[Any, Any]) -> dict[str, Any]:
    return {_normalised(key): choice for key, choice in choices.items()}
