"""Whether an answer has the same value as a reference, wherever the reference has one.

They are evaluated at chosen points, to many digits. One real difference refutes; agreement at every
point, enough of them in general position, confirms; anything else is undecided.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import mpmath
import sympy

from grader.compare.formula import ranges
from grader.compare.formula.ball import BITS, SPARE_BITS, GaveUp
from grader.compare.formula.calculus import is_indefinite
from grader.compare.formula.names import VARIABLE, coordinates, is_statement, nodes, owner
from grader.compare.formula.reading import as_formula
from grader.compare.formula.trial import Trial
from grader.compare.formula.verdict import Comparison

MAX_NODES = 20_000


class _Terms(NamedTuple):
    """The terms on which two formulas are compared."""

    sets: frozenset[tuple[str, Any]]
    ties: bool
    variables: frozenset[str]  # the sides may differ by what is constant in these
    real_is_declared: bool


def compare(
    answer: Any,
    reference: Any,
    domain: Mapping[str, Any] | None = None,
    *,
    ties: bool = True,
    up_to_constant: Any = False,
    real_is_declared: bool = True,
) -> Comparison:
    """With `real_is_declared`, the answer must be real wherever a symbol that is real can be."""
    answer, reference = _read(answer), _read(reference)
    sets = frozenset((str(name), allowed) for name, allowed in (domain or {}).items())
    try:
        if _is_huge(answer) or _is_huge(reference):
            return Comparison(None)
        terms = _Terms(sets, ties, variables_in(up_to_constant, reference), real_is_declared)
        with mpmath.workprec(BITS + SPARE_BITS):
            verdict = _compare(answer, reference, terms)
            if verdict.equal is False:
                return _doubting_antiderivatives(verdict, answer, reference, terms)
            return verdict
    except (GaveUp, RecursionError):
        return Comparison(None)


@lru_cache(maxsize=1024, typed=True)
def _compare(answer: Any, reference: Any, terms: _Terms) -> Comparison:
    if answer == reference and not answer.has(sympy.nan, sympy.zoo):
        return Comparison(True)
    if _kind(answer) != _kind(reference):
        return Comparison(False)
    allowed = dict(terms.sets)
    domains = ranges.domains_of(answer, reference, allowed)
    if not all(domain.round and domain.generic for domain in domains.values()):
        return Comparison(None)
    undeclared = set(map(owner, domains)) - ranges.declared(answer, reference, allowed)
    if not terms.real_is_declared:
        undeclared |= ranges.merely_real(reference, domains)
    # Variables that neither side holds are ignored, or a misspelt name would pass any answer.
    variables = terms.variables & domains.keys()
    sides = (answer, reference)
    trial = Trial(sides, domains, ties=terms.ties, undeclared=undeclared, variables=variables)
    return trial.verdict()


def _doubting_antiderivatives(
    refutation: Comparison, answer: Any, reference: Any, terms: _Terms
) -> Comparison:
    """An indefinite Integral has no one value, so it is wrong only if no constant can save it."""
    sides = (answer, reference)
    found = [node for side in sides for node in nodes(side, sympy.Integral) if is_indefinite(node)]
    if not found:
        return refutation
    if all(node in sides and len(node.limits) == 1 for node in found):
        variables = frozenset(str(node.limits[0][0]) for node in found)
        if _compare(answer, reference, terms._replace(variables=variables)).equal is False:
            return refutation
    return Comparison(None)


def _read(side: Any) -> Any:
    formula = as_formula(side)
    return sympy.sympify(side, strict=True) if formula is None else formula


def _is_huge(formula: Any) -> bool:
    return next(islice(sympy.preorder_traversal(formula), MAX_NODES, None), None) is not None


def variables_in(up_to_constant: Any, reference: Any) -> frozenset[str]:
    """The names that the option stands for."""
    if up_to_constant is True:
        free = coordinates(reference)
        return frozenset(name for name, node in free.items() if isinstance(node, VARIABLE))
    if up_to_constant is False or up_to_constant is None:
        return frozenset()
    if isinstance(up_to_constant, (str, sympy.MatrixSymbol, *VARIABLE)):
        return frozenset([str(getattr(up_to_constant, "name", up_to_constant))])
    return frozenset(name for one in up_to_constant for name in variables_in(one, reference))


def _kind(formula: Any) -> str:
    if isinstance(formula, sympy.Piecewise):
        return _kind(formula.args[0].args[0])
    if isinstance(formula, sympy.Set):
        return "set"
    return "statement" if is_statement(formula) else "number"
