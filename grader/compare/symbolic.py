"""Formulas, as a check compares them and a report explains them."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from grader.compare.display import shorten, show
from grader.compare.failure import Failure, Undecided, wrong_kind
from grader.compare.formula import compare
from grader.compare.numbers import ANSWER, items


def assert_equivalent(
    answer: Any,
    reference: Any,
    domain: Mapping[str, Any] | None = None,
    *,
    ties: bool = True,
    what: str = ANSWER,
) -> None:
    """Fail unless the two formulas, or sequences of formulas, agree over the domain.

    With `ties=False`, points exactly on the boundary of an inequality do not count.
    """
    __tracebackhide__ = True
    if isinstance(reference, sympy.MatrixBase):
        reference = reference.tolist()
    if isinstance(reference, tuple | list) or np.ndim(reference):
        for label, part, right in items(answer, reference, what):
            assert_equivalent(part, right, domain, ties=ties, what=label)
        return
    formula, reference = as_formula(answer), as_formula(reference)
    if formula is None:
        raise wrong_kind(what, answer, "a sympy formula")

    def failure(message: str, **details: Any) -> Failure:
        part = "" if what == ANSWER else f"{what} is not right. "
        return Failure(part + message, actual=answer, formula=formula, **details)

    verdict = compare(formula, reference, domain, ties=ties)
    at = ", ".join(f"{name} = {value}" for name, value in verdict.point)
    names = {symbol.name for symbol in reference.free_symbols}
    if verdict.equal:
        # Without a declared domain, the gap may well lie where the question means nothing.
        declared = all(s.is_real or s.name in (domain or {}) for s in reference.free_symbols)
        if verdict.gap and declared:
            raise Undecided(f"The formula is right where it is real, but at {at} it is not real.")
        return
    strays = sorted({symbol.name for symbol in formula.free_symbols} - names)
    if strays and verdict.equal is False:
        raise failure(f"It contains {shorten(', '.join(strays), 80)}, which has no place here.")
    if verdict.equal is None and formula.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise failure("It is undefined or infinite. Is there a division by zero?")
    if verdict.equal is None and not verdict.gap:
        raise Undecided("The grader could not decide whether this formula is right.")
    seen = f"At {at} it gives {verdict.got}" if at else f"It gives {verdict.got}"
    raise failure(
        f"{seen}; the right value is {verdict.expected}." if verdict.got else "It is not right.",
        discreet=f"{seen}, which is not right." if verdict.got else "",
        giveaway=not names,
        expected="" if names else show(reference),
    )


def as_formula(value: Any) -> Any:
    """A formula or a number as a sympy object, and None for anything else, above all text."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, sympy.Basic | int | float | Fraction):
        return sympy.sympify(value, strict=True)
    return None
