"""How a line is built, whatever the order of its terms or the name of a sum's index."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.conditions.algebra import require_moderate
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import SERIES, nodes
from grader.compare.worlds import forms

_OPERATORS = ("Sum", "Product", "Integral", "Derivative", *forms.MOMENTS)
_RELATION = sympy.Function("Relation")


class Step(IntEnum):
    """How far a line is seen to lie on the way."""

    NONE = 0
    UNSURE = 1
    REAL = 2


@lru_cache(maxsize=2048)
def skeleton(formula: Any) -> Any:
    """With sums and products worked out, as sympy does that. All else is an inert function."""
    try:
        require_moderate(formula)
    except GaveUp:
        return sympy.Dummy()
    return _built(formula)


def _built(formula: Any) -> Any:
    if formula.is_Symbol and not isinstance(formula, sympy.Indexed):
        return sympy.Symbol(formula.name, commutative=formula.is_commutative)
    if formula.is_Float:
        return sympy.nsimplify(formula, rational=True)
    if isinstance(formula, sympy.Indexed):
        return sympy.Function(f"{formula.base}[]")(*map(_built, formula.indices))
    if not formula.args:
        return formula if isinstance(formula, sympy.Expr) else sympy.Symbol(str(formula))
    if isinstance(formula, forms.Identity):
        return forms.matrix("identity")
    parts = list(map(_built, formula.args))
    if isinstance(formula, (*SERIES, sympy.Integral)):
        parts = _with_standard_indices(formula, parts)
    if formula.is_Pow and parts[1].is_even and isinstance(formula.base, sympy.Abs):
        parts[0] = _built(formula.base.args[0])
    if formula.is_Pow and parts[1].is_even and parts[0].could_extract_minus_sign():
        return (-parts[0]) ** parts[1]
    if formula.is_Pow and parts[0].is_Mul and parts[0].is_commutative and parts[1].is_Rational:
        powers = (factor.as_base_exp() for factor in parts[0].args)  # as sympy splits a root
        return sympy.Mul(*(base ** (exponent * parts[1]) for base, exponent in powers))
    if isinstance(formula, sympy.Abs) and parts[0].could_extract_minus_sign():
        parts[0] = -parts[0]
    if isinstance(formula, sympy.And | sympy.Or):
        parts = list(sympy.ordered(parts))
    if forms.is_moment(formula):
        parts[0] = _with_divisors_outside(parts[0])
    if formula.is_Add or formula.is_Mul or formula.is_Pow or formula.func in (sympy.exp, sympy.log):
        return formula.func(*parts)
    if formula.is_Relational:
        return _RELATION(*sympy.ordered(parts))
    if forms.is_moment(formula) and formula.name == "P" and hasattr(formula.args[0], "lts"):
        event = formula.args[0]  # its sides keep their order, or it would pass for its complement
        parts[0] = _RELATION(_built(event.lts), _built(event.gts))
    if forms.is_moment(formula) and formula.name == "Cov" and parts[0] == parts[1]:
        return _built(forms.Var(*formula.args[1:]))
    if forms.is_moment(formula) and formula.name == "Cov":
        parts[:2] = sympy.ordered(parts[:2])
    name = formula.name if isinstance(formula, AppliedUndef) else type(formula).__name__
    is_matrix = isinstance(formula, forms.MatrixFunction)
    return sympy.Function(name, **({"commutative": False} if is_matrix else {}))(*parts)


def _with_divisors_outside(built: Any) -> Any:
    """The typed `\\sum X_i/n` has its n inside the sum, and the question's may have it outside."""
    if not (is_named(built, "Sum") and built.args[0].is_commutative):
        return built
    term, *limits = built.args
    top, bottom = sympy.fraction(term)
    is_constant = not any(one.name.startswith("index ") for one in bottom.atoms(sympy.Symbol))
    return built.func(top, *limits) / bottom if is_constant else built


def _with_standard_indices(series: Any, parts: list[Any]) -> list[Any]:
    depth = len(list(nodes(series.args[0], (*SERIES, sympy.Integral))))
    renaming = {
        _built(limit[0]): sympy.Symbol(f"index {depth} {place}")
        for place, limit in enumerate(series.args[1:])
        if len(limit) > 1
    }
    return [part.xreplace(renaming) for part in parts]


def sides_of(relation: Any) -> tuple[Any, Any]:
    return skeleton(relation.lhs), skeleton(relation.rhs)


def is_named(part: Any, *names: str) -> bool:
    return isinstance(part, AppliedUndef) and part.name in names


def is_within(small: Any, large: Any) -> bool:
    """Whether striking out terms, factors and functions leaves just the smaller one."""
    is_mean = is_named(large, "E") and len(large.args) == 1
    inside = large.args if is_mean or not (large.is_Add or is_named(large, *_OPERATORS)) else ()
    return _embeds(small, large) or any(is_within(small, part) for part in inside)


@lru_cache(maxsize=20_000)
def _embeds(small: Any, large: Any) -> bool:
    if small == large:
        return True
    if small.args and small.func == large.func and _parts_embed(small, large):
        return True
    # For a part, an expectation, a sum, or a power of several terms is no mere dressing.
    is_other = is_named(large, *_OPERATORS) or (large.is_Pow and large.base.is_Add)
    return not is_other and any(_embeds(small, part) for part in large.args)


def _parts_embed(small: Any, large: Any) -> bool:
    if small.is_Add:
        return _pair_off(small.args, large.args)
    if small.is_Mul:
        return _pair_off(small.args, large.args) and _keeps_order(small.args, large.args)
    embeds = _is_barely_changed if is_named(small, *_OPERATORS) else _embeds
    return len(small.args) == len(large.args) and all(map(embeds, small.args, large.args))


def _is_barely_changed(small: Any, large: Any) -> bool:
    """Inside an expectation or a sum, only a factor or an added number is mere dressing."""
    if small.as_content_primitive()[0] != 1 == large.as_content_primitive()[0]:
        return False  # a number has been taken out
    terms = [term for term in terms_of(large) if not term.is_number]
    wholes = {large, sympy.Add(*terms), large.as_content_primitive()[1]}
    factors = set(sympy.Mul.make_args(small))
    return bool(ratio_of(small, large)) or any(
        factors <= {*sympy.Mul.make_args(one)} for one in wholes
    )


def _pair_off(small: Sequence[Any], large: Sequence[Any]) -> bool:
    """Whether each has its own place, by the usual search for a matching."""
    holders: dict[int, Any] = {}

    def place(part: Any, tried: set[int]) -> bool:
        for number, other in enumerate(large):
            if number not in tried and _embeds(part, other):
                tried.add(number)
                if number not in holders or place(holders[number], tried):
                    holders[number] = part
                    return True
        return False

    return len(small) <= len(large) and all(place(part, set()) for part in small)


def _keeps_order(small: Sequence[Any], large: Sequence[Any]) -> bool:
    """Matrices in another order, as in a trace, are a step and no dressing."""
    remaining = iter(large)
    matrices = (factor for factor in small if not factor.is_commutative)
    return all(any(_embeds(matrix, other) for other in remaining) for matrix in matrices)


def ratio_of(one: Any, other: Any) -> Any:
    """The number by which the terms of `other` are multiplied in `one`, or None."""
    if 0 in (one, other):
        return None
    (top, ours), (bottom, theirs) = one.as_content_primitive(), other.as_content_primitive()
    return next((sign * top / bottom for sign in (1, -1) if ours == sign * theirs), None)


def terms_of(side: Any) -> list[Any]:
    return [term for term in sympy.Add.make_args(side) if term != 0]


def depth_of(unknown: Any, part: Any) -> int:
    """How many operations must be undone to have it alone."""
    if part == unknown or not part.has(unknown):
        return 0
    own = len(part.args) - 1 if part.is_Add or part.is_Mul else 1
    factor = part.as_coeff_Mul()[0]
    own += bool(factor.is_Rational and abs(factor.p) != 1 != factor.q)
    return own + sum(depth_of(unknown, one) for one in part.args)


def parts_of(side: Any) -> Iterator[Any]:
    """All that peeling it could lay bare. sympy has multiplied out (2x + 1)/3, which is undone."""
    for part in dict.fromkeys([side, side.as_content_primitive()[1]]):
        yield part
        for inner in () if is_named(part, *_OPERATORS) else part.args:
            yield from parts_of(inner)
