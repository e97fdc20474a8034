"""Comparing two lines, given some facts."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from grader.compare.conditions import isolating
from grader.compare.conditions.agreement import agree, range_of
from grader.compare.conditions.algebra import coefficients, differentiated, with_plain_sums
from grader.compare.formula import compare
from grader.compare.formula.names import UNKNOWN, coordinates, counters, names, nodes, unknown_name
from grader.compare.formula.verdict import Comparison


class Facts:
    def __init__(
        self, start: Any, parts: Sequence[Any], domain: Mapping[str, Any], unknown: str
    ) -> None:
        self._domain, self._unknown = dict(domain), unknown
        # Symbols go by name, and have the assumptions that the check gave them.
        self._symbols = {
            one.name: one for given in (start, *parts) for one in given.atoms(sympy.Symbol)
        }
        self._rules: list[tuple[Any, Any]] = []
        self._conditions: list[Any] = []
        # A counterexample that holds one of these names may break a fact, and so proves nothing.
        self._partly_known: set[str] = set()
        for fact in parts:
            self._learn(fact)
        self._signs = isolating.signs_from(self._conditions, self._symbols, self._domain)

    def compare(self, line: Any, before: Any) -> Comparison:
        sides = sympy.Tuple(*map(self._reduced, (line, before, sympy.And(*self._conditions))))
        unknown = self._symbols.get(self._unknown)
        if unknown is not None and isolating.say_the_same(sides[0], sides[1], unknown, self._signs):
            return Comparison(True)
        verdict = agree(sides[0], sides[1], sides[2], self._domain)
        if not verdict.equal and names(sides) & self._partly_known:
            return Comparison(None)
        return verdict

    def _learn(self, fact: Any) -> None:
        fact = self._reduced(fact)
        if fact.is_Equality and (rule := self._rule(fact)):
            left, right = rule
            if left.is_Symbol:
                self._conditions.append(range_of(left, left, self._domain))
            else:
                self._partly_known |= _unknown_names(left)
            self._rules.append((left, right))
        elif not _free_indices(fact):
            self._conditions.append(fact)
        elif not self._narrow_domain(fact):
            self._partly_known |= _unknown_names(fact)

    def _narrow_domain(self, fact: Any) -> bool:
        """Use a fact such as `w[i] > 0` as the range of every term, if it is that simple."""
        if not fact.is_Relational:
            return False
        fact = fact.reversed if fact.lhs.is_number else fact
        if not (isinstance(fact.lhs, sympy.Indexed) and fact.rhs.is_number):
            return False
        name, value = unknown_name(fact.lhs), sympy.Dummy(real=True)
        allowed = fact.func(value, fact.rhs).as_set()
        self._domain[name] = allowed & self._domain.get(name, sympy.Reals)
        return True

    def _rule(self, fact: Any) -> tuple[Any, Any] | None:
        """A part of the fact that it fixes, and the value of that part."""
        difference = fact.lhs - fact.rhs
        if difference.has(sympy.Sum):
            difference = with_plain_sums(difference)
        for unknown in _candidates(fact, difference):
            found = coefficients(difference, unknown)
            if len(found) == 2 and self._is_never_zero(found[0]):
                return unknown, -found[1] / found[0]
        return None

    def _is_never_zero(self, factor: Any) -> bool:
        is_zero = sympy.Eq(factor, 0)
        return compare(is_zero, sympy.false, self._domain).equal is True

    def _reduced(self, line: Any) -> Any:
        own = {
            one: self._symbols.setdefault(one.name, sympy.Symbol(one.name))
            for one in line.atoms(sympy.Symbol)
        }
        line = line.xreplace({one: known for one, known in own.items() if one != known})
        line = differentiated(line)
        for _ in range(len(self._rules) + 1):  # a fact may be stated in terms of the others
            before = line
            for left, right in self._rules:
                line = _replaced(line, left, right)
            if line == before:
                break
        return line


def _candidates(fact: Any, difference: Any) -> list[Any]:
    """What to solve a fact for, the best first. A symbol cannot depend on an index."""
    sums = list(sympy.ordered(difference.atoms(sympy.Sum)))
    terms = nodes(difference, UNKNOWN)
    outside_sums = [one for one in terms if not any(series.has(one) for series in sums)]
    if _free_indices(difference):
        return [one for one in outside_sums if _free_indices(one) == _free_indices(difference)]
    symbols = [one for one in coordinates(difference).values() if one.is_Symbol]
    symbols = [one for one in symbols if one.name not in counters(difference)]
    return sorted([*symbols, *outside_sums, *sums], key=lambda one: one != fact.lhs)


def _indices_of(part: Any) -> list[Any]:
    indexed = sympy.ordered(part.atoms(sympy.Indexed))
    return list(dict.fromkeys(index for one in indexed for index in one.indices))


def _free_indices(formula: Any) -> set[Any]:
    indices = {index for index in _indices_of(formula) if index.is_Symbol}
    return {one for one in indices & formula.free_symbols if one.name not in counters(formula)}


def _unknown_names(formula: Any) -> set[str]:
    return {unknown_name(one) for one in nodes(formula, UNKNOWN)}


def _replaced(line: Any, left: Any, right: Any) -> Any:
    """A fact about x[i] holds for every index."""
    if isinstance(left, sympy.Sum):
        return with_plain_sums(line).xreplace({left: right})
    indices = [one for one in _indices_of(left) if one.is_Symbol]
    if not indices:
        return line.xreplace({left: right})
    changes = {}
    for part in line.atoms(left.func):
        if len(_indices_of(part)) == len(indices):
            renaming = dict(zip(indices, _indices_of(part), strict=True))
            if left.xreplace(renaming) == part:
                changes[part] = right.xreplace(renaming)
    return line.xreplace(changes)
