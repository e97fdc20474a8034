"""The symbols and the unknown functions on which a formula depends, by name."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

VARIABLE = (sympy.Symbol, sympy.Idx)
UNKNOWN = (AppliedUndef, sympy.Indexed)  # f(x) and x[i]
SERIES = (sympy.Sum, sympy.Product)
CALCULUS = (*SERIES, sympy.Integral, sympy.Derivative, sympy.Subs)


def nodes(formula: Any, kinds: type | tuple[type, ...]) -> Iterator[Any]:
    return (node for node in sympy.preorder_traversal(formula) if isinstance(node, kinds))


def is_statement(formula: Any) -> bool:
    """Such as an equation or an inequality."""
    return isinstance(formula, Boolean) and not formula.is_Symbol


def unknown_name(node: Any) -> str:
    return str(node.base.name if isinstance(node, sympy.Indexed) else node.name)


def unknown_arguments(node: Any) -> tuple[Any, ...]:
    return tuple(node.indices if isinstance(node, sympy.Indexed) else node.args)


def settings_of(name: str) -> tuple[str, str, str]:
    """The coordinates of a point that say which function stands in for an unknown one."""
    return f"{name}\0from", f"{name}\0to", f"{name}\0phase"


def is_phase(coordinate: str) -> bool:
    return coordinate == settings_of(owner(coordinate))[-1]


def owner(coordinate: str) -> str:
    """The name of the symbol, or of the unknown function, to which a coordinate belongs."""
    return coordinate.partition("\0")[0]


@lru_cache(maxsize=4096)
def coordinates(formula: Any) -> dict[str, Any]:
    """What a point must give a value to, in order of appearance, each with its node."""
    found: dict[str, Any] = {}
    for node in _free(formula, frozenset()):
        is_unknown = isinstance(node, UNKNOWN)
        for name in settings_of(unknown_name(node)) if is_unknown else (node.name,):
            found.setdefault(name, node)
    return found


def names(formula: Any) -> set[str]:
    return {owner(coordinate) for coordinate in coordinates(formula)}


def counters(formula: Any) -> set[str]:
    """The symbols that must be whole for the bounds of the formula's sums to be whole."""
    limits = [limit for series in nodes(formula, SERIES) for limit in series.limits]
    return {name for _, *bounds in limits for bound in bounds for name in _bare(bound)}


def _bare(bound: Any) -> Iterator[str]:
    """The symbols that no function, such as `floor`, is applied to."""
    if isinstance(bound, VARIABLE):
        yield bound.name
    elif bound.is_Add or bound.is_Mul or bound.is_Pow:
        for part in bound.args:
            yield from _bare(part)


def _free(node: Any, bound: frozenset[Any]) -> Iterator[Any]:
    if isinstance(node, VARIABLE):
        if node not in bound:
            yield node
        return
    if isinstance(node, UNKNOWN):
        yield node
    for part, variables in _scopes(node):
        yield from _free(part, bound.union(variables) if variables else bound)


def _scopes(node: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """The parts of a node, each with the variables that the node binds in it."""
    if isinstance(node, UNKNOWN):
        return [(part, ()) for part in unknown_arguments(node)]
    if isinstance(node, sympy.Subs):
        return [(node.expr, tuple(node.variables)), (node.point, ())]
    if isinstance(node, sympy.Lambda):
        return [(node.expr, tuple(node.signature))]
    if not isinstance(node, (*SERIES, sympy.Integral)):
        return [(part, ()) for part in node.args]
    scopes: list[tuple[Any, tuple[Any, ...]]] = []
    variables: tuple[Any, ...] = ()
    for variable, *bounds in reversed(node.limits):  # the last limit is the outermost
        scopes += [(part, variables) for part in bounds or [variable]]
        variables += (variable,)
    return [(node.function, variables), *scopes]


def is_a_system(statement: Any) -> bool:
    """It has as many equations as names, so a point at which it holds is its solution."""
    return len(statement.atoms(sympy.Eq)) >= max(2, len(names(statement)))
