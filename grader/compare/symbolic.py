"""Formulas, as a check compares them and a report explains them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import sympy

from grader.compare.display import shorten, show
from grader.compare.failure import Compared, Failure, Undecided, wrong_kind
from grader.compare.formula import compare
from grader.compare.formula.names import names
from grader.compare.formula.ranges import declared
from grader.compare.formula.reading import as_formula, as_set
from grader.compare.formula.verdict import Comparison
from grader.compare.numbers import ANSWER, items
from grader.compare.plain import plain


def assert_equivalent(
    answer: Any,
    reference: Any,
    domain: Mapping[str, Any] | None = None,
    *,
    ties: bool = True,
    up_to_constant: Any = False,
    what: str = ANSWER,
) -> None:
    """Fail unless the two formulas, sets, or sequences of them agree over the domain.

    With `ties=False`, points exactly on the boundary of an inequality or an interval do not count.
    `up_to_constant` is a symbol, a name, a sequence of them, or True for all of the reference's
    symbols: the answer may then differ by a term that does not depend on them.
    """
    __tracebackhide__ = True
    assertion = partial(
        _compare, domain=domain, ties=ties, up_to_constant=up_to_constant, what=what
    )
    try:
        assertion(answer, reference)
    except Failure as failure:
        failure.compared = Compared(answer, reference, assertion)
        raise


def _compare(
    answer: Any,
    reference: Any,
    domain: Mapping[str, Any] | None,
    ties: bool,
    up_to_constant: Any,
    what: str,
) -> None:
    __tracebackhide__ = True
    if _is_sequence(reference):
        for label, part, right in items(*_aligned(answer, reference), what):
            _compare(part, right, domain, ties, up_to_constant, label)
        return
    reference = as_formula(reference)
    formula = _read(plain(answer), reference, what)
    verdict = compare(formula, reference, domain, ties=ties, up_to_constant=up_to_constant)
    if verdict.equal:
        return
    if verdict.equal is None and not verdict.gap:
        raise Undecided("The grader could not decide whether this formula is right.")

    def failure(message: str, **details: Any) -> Failure:
        part = "" if what == ANSWER else f"{what} is not right. "
        return Failure(part + message, actual=answer, formula=formula, **details)

    if up_to_constant and verdict.got and not verdict.gap:
        raise failure("It differs from the right formula by more than a constant.")
    stated = declared(formula, reference, {str(name): None for name in domain or {}})
    strays = sorted(names(formula) - names(reference) - stated)
    if strays and not up_to_constant:
        raise failure(f"It contains {shorten(', '.join(strays), 80)}, which has no place here.")
    if verdict.gap and formula.has(sympy.zoo):
        seen = _at(verdict, "it is undefined or infinite")
        raise failure(f"{seen}. Is there a division by zero?")
    message, discreet = _explanation(verdict)
    is_constant = not names(reference)
    expected = show(reference) if is_constant else ""
    raise failure(message, discreet=discreet, giveaway=is_constant, expected=expected)


def _is_sequence(reference: Any) -> bool:
    if isinstance(reference, tuple | list | sympy.Tuple | sympy.MatrixBase | sympy.NDimArray):
        return True
    return not isinstance(reference, sympy.Basic) and np.ndim(reference) > 0


def _aligned(answer: Any, reference: Any) -> tuple[Any, Any]:
    """A matrix of one column or one row stands for a flat sequence, on either side."""
    answer, reference = plain(answer), plain(reference)
    if _is_vector(answer) and _is_flat(reference):
        return answer.ravel(), reference
    if _is_vector(reference) and _is_flat(answer):
        return answer, reference.ravel()
    return answer, reference


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and 1 in value.shape


def _is_flat(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return isinstance(value, tuple | list) and not any(map(_is_sequence, value))


def _read(answer: Any, reference: Any, what: str) -> Any:
    __tracebackhide__ = True
    if not isinstance(reference, sympy.Set):
        formula = as_formula(answer)
        if formula is None:
            raise wrong_kind(what, answer, "a sympy formula")
        return formula
    listed = isinstance(reference, sympy.FiniteSet) or reference is sympy.EmptySet
    # `solve` returns its solutions as a list.
    formula = as_set(answer) if listed and isinstance(answer, list) else as_formula(answer)
    if not isinstance(formula, sympy.Set | sympy.Piecewise):
        raise wrong_kind(what, answer, "a set")
    return formula


def _explanation(verdict: Comparison) -> tuple[str, str]:
    """What was seen, and the same without any part of the right answer."""
    if verdict.member and verdict.surplus:
        seen = _at(verdict, f"it holds {verdict.member}")
        return f"{seen}, which does not belong.", "It holds something that does not belong."
    if verdict.member:
        return _at(verdict, f"it lacks {verdict.member}."), "It lacks something that belongs."
    if not verdict.got:
        return "It is not right.", ""
    seen = _at(verdict, f"it gives {verdict.got}")
    return f"{seen}; the right value is {verdict.expected}.", f"{seen}, which is not right."


def _at(verdict: Comparison, clause: str) -> str:
    """The clause as the start of a sentence, after the counterexample at which it holds."""
    words = []
    if verdict.unknowns:
        words.append(f"for one choice of {shorten(', '.join(verdict.unknowns), 80)},")
    if verdict.point:
        words.append("at " + ", ".join(f"{name} = {value}" for name, value in verdict.point))
    sentence = " ".join([*words, clause])
    return sentence[0].upper() + sentence[1:]
