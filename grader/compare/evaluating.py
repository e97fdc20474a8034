"""A student's formula at given numbers, for a check that must not hold the right formula."""

from collections.abc import Mapping
from typing import Any

import mpmath
import numpy as np
import sympy

from grader.compare.display import shorten
from grader.compare.equivalence import read, require_worked_out
from grader.compare.failure import Failure, Undecided, wrong_kind
from grader.compare.formula.ball import GaveUp, Undefined
from grader.compare.formula.names import names
from grader.compare.formula.reading import as_formula
from grader.compare.numbers import ANSWER
from grader.compare.setting import Terms, setting_of
from grader.compare.worlds import arrays, forms, shapes
from grader.compare.worlds.plan import Plan
from grader.compare.worlds.values import value_of
from grader.compare.worlds.world import World


def formula_at(answer: Any, values: Mapping[Any, Any]) -> Any:
    """Its value where each symbol, or matrix symbol, has the given one. The answer may be text.

    A column comes back as a flat array, and a matrix of one entry as a number.
    """
    __tracebackhide__ = True
    symbols, bound = sympy.Tuple(*values), _bound(values)
    setting = setting_of(symbols, Terms())
    given = as_formula(read(answer, symbols, Terms()))
    if isinstance(answer, str) and given is not None:
        require_worked_out(given)
    if not isinstance(given, sympy.Expr) or isinstance(given, sympy.MatrixBase):
        raise wrong_kind(ANSWER, answer, "a formula")
    formula = setting.plain(given)

    def failure(message: str) -> Failure:
        return Failure(message, actual=answer, formula=given)

    if strays := sorted(names(formula) - bound.keys() - {forms.ANY_SIZE.name}):
        raise failure(f"It contains {shorten(', '.join(strays), 80)}, which has no place here.")
    try:
        shapes.shape_of(formula, setting.shapes)
        with mpmath.workprec(arrays.BITS):
            found = value_of(formula, World(Plan(symbols, (), (), (), {}, ""), 0), bound)
    except shapes.Misfit as misfit:
        raise failure(f"It {misfit}.") from None
    except Undefined:
        raise failure("It has no value here. Does it invert something singular?") from None
    except GaveUp:
        raise Undecided("The grader could not work this formula out.") from None
    matrix = np.array(found[0], float)
    return matrix.item() if matrix.size == 1 else matrix[:, 0] if matrix.shape[1] == 1 else matrix


def _bound(values: Mapping[Any, Any]) -> dict[str, Any]:
    """With the sizes that the matrices show."""
    bound = {}
    for symbol, value in values.items():
        if isinstance(symbol, sympy.IndexedBase):  # its first index could be 0 or 1
            raise TypeError(f"formula_at cannot fill in {symbol}[i]. Ask for a column matrix.")
        matrix = np.reshape(np.asarray(value, float), (len(np.atleast_1d(value)), -1))
        bound[symbol.name] = arrays.of_numbers(matrix.tolist())[None]
        for size, count in zip(getattr(symbol, "shape", ()), matrix.shape, strict=False):
            bound |= {size.name: arrays.number(count)} if size.is_Symbol else {}
    return bound
