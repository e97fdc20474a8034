"""Sets, sums, integrals and derivatives, rebuilt from their parts.

sympy's own constructors for these compare, simplify and substitute, with no bound on the work. So
the shape of a worker's parts is checked here, and they are put together as they stand.
"""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import Basic, Expr, Set, Tuple
from sympy.logic.boolalg import BooleanAtom

from grader.wire.protocol import WireError

_NAMES = """
    Sum Product Integral Derivative Subs Indexed IndexedBase Idx Contains
    Interval Range Union Intersection Complement SymmetricDifference ImageSet
"""
HEADS = {name: getattr(sympy, name) for name in _NAMES.split()}
_LIMIT_LENGTHS = {"Sum": (3,), "Product": (3,), "Integral": (1, 2, 3), "Derivative": (2,)}


class Subs(sympy.Subs):  # type: ignore[misc]
    """sympy's Subs substitutes into its expression in order to hash or compare it."""

    __eq__ = Basic.__eq__
    __hash__ = Basic.__hash__
    _hashable_content = Basic._hashable_content


def parts_of(formula: Any) -> tuple[Any, ...]:
    if isinstance(formula, sympy.ImageSet):  # its Lambda would cross as a function to call
        return (*formula.lamda.args, *formula.base_sets)
    return tuple(formula.args)


def build(head: str, parts: list[Any], *, trusting: bool) -> Any:
    parts = [checked(part) for part in parts]
    if not _is_well_formed(head, parts):
        raise WireError("it is not a well-formed formula")
    if head == "ImageSet":
        parts = [Basic.__new__(sympy.Lambda, *parts[:2]), *parts[2:]]
    if trusting or head in ("Indexed", "IndexedBase"):  # these two only copy assumptions
        return HEADS[head](*parts)
    formula = Basic.__new__(Subs if head == "Subs" else HEADS[head], *parts)
    if head in ("Sum", "Product", "Integral"):
        formula.is_commutative = True
    if head in ("Union", "Intersection"):
        formula._argset = frozenset(parts)
    return formula


def finite_set(members: Iterable[Any]) -> Any:
    distinct = dict.fromkeys(members)
    if not distinct:
        return sympy.EmptySet
    formula = Basic.__new__(sympy.FiniteSet, *distinct)
    formula._args_set = set(distinct)
    return formula


def checked(part: Any) -> Any:
    if not isinstance(part, Basic):  # sympy would parse, and so run, a string
        raise WireError("it is not a well-formed formula")
    return part


def _is_well_formed(head: str, parts: list[Any]) -> bool:
    match head, parts:
        case _, [Expr(), *limits] if head in _LIMIT_LENGTHS and limits:
            return all(_is_row(limit) and len(limit) in _LIMIT_LENGTHS[head] for limit in limits)
        case "Subs", [Expr(), variables, point]:
            return _is_row(variables) and _is_row(point) and len(variables) == len(point)
        case "Indexed", [sympy.IndexedBase(), *indices]:
            return _is_row(Tuple(*indices))
        case "IndexedBase" | "Idx", [sympy.Symbol(), *shape]:
            return len(shape) <= 1 and all(map(_is_row, shape))
        case "Contains", [Expr(), Set()]:
            return True
        case "Interval", [Expr(), Expr(), BooleanAtom(), BooleanAtom()]:
            return True
        case "Range", [Expr(), Expr(), Expr()]:
            return True
        case "Union" | "Intersection", [Set(), *others]:
            return all(isinstance(other, Set) for other in others)
        case "Complement" | "SymmetricDifference", [Set(), Set()]:
            return True
        case "ImageSet", [Tuple() as variables, Expr(), *bases]:
            are_symbols = all(isinstance(variable, sympy.Symbol) for variable in variables)
            are_sets = all(isinstance(base, Set) for base in bases)
            return are_symbols and are_sets and len(variables) == len(bases) > 0
    return False


def _is_row(part: Any) -> bool:
    return isinstance(part, Tuple) and len(part) > 0 and all(isinstance(one, Expr) for one in part)
