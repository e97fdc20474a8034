"""Comparing two lines, given some facts and the linearity of expectations."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sympy

from grader.compare.derivation.agreement import agree, range_of
from grader.compare.derivation.algebra import coefficients, require_moderate, with_plain_sums
from grader.compare.derivation.expectations import (
    MOST_FOR_OUTCOMES,
    Expectations,
    expectations_in,
    indices_of,
    is_expectation,
)
from grader.compare.formula import compare
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import UNKNOWN, coordinates, counters, names, nodes, unknown_name
from grader.compare.formula.verdict import Comparison

# What sympy raises when asked to rebuild a formula that makes no sense, such as `zoo < 1`.
SYMPY_ERRORS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Facts:
    def __init__(
        self,
        start: Any,
        facts: Sequence[Any],
        random: Collection[Any],
        domain: Mapping[str, Any] | None,
    ) -> None:
        self._domain = {str(name): allowed for name, allowed in (domain or {}).items()}
        self._expectations = Expectations(random)
        parts = [part for fact in facts for part in sympy.And.make_args(sympy.sympify(fact))]
        # Symbols go by name, and have the assumptions that the check gave them.
        self._symbols = {
            one.name: one for given in (start, *parts) for one in given.atoms(sympy.Symbol)
        }
        self._rules: list[tuple[Any, Any]] = []
        self._conditions: list[Any] = []
        # A counterexample that holds one of these names may break a fact, and so proves nothing.
        self._partly_known: set[str] = set()
        # A fact about a symbol changes what a fact about an expectation of it says.
        for fact in sorted(parts, key=lambda fact: bool(expectations_in(fact))):
            self._learn(fact)

    def compare(self, line: Any, before: Any) -> Comparison:
        try:
            require_moderate(line)
            condition = sympy.And(*self._conditions)
            sides = sympy.Tuple(*map(self._reduced, (line, before, condition)))
            verdict = self._compare(sides)
        except (GaveUp, *SYMPY_ERRORS):
            return Comparison(None)
        if not verdict.equal and names(sides) & self._partly_known:
            return Comparison(None)
        return verdict

    def _compare(self, sides: Any) -> Comparison:
        """The sides are the line, the one before and the condition."""
        means = self._expectations
        line, before, condition = map(means.as_unknowns, sides)
        verdict = agree(line, before, condition, self._domain)
        left_over = expectations_in(sides)
        if verdict.equal or not left_over:
            return verdict
        # The expectations may be tied to each other, as E(X / (X + 1)) is to E(1 / (X + 1)).
        line, before, condition = map(means.over_outcomes, sides)
        example = agree(line, before, condition, means.domain_over_outcomes(self._domain))
        if example.equal:
            return example if len(left_over) <= MOST_FOR_OUTCOMES else Comparison(None)
        random = names(sympy.Tuple(*left_over)) & means.random
        if all(map(means.is_moment, left_over)) and not random & self._domain.keys():
            return verdict
        known = sympy.Tuple(*(left for left, _ in self._rules))
        return Comparison(None) if random & names(known) else example

    def _learn(self, fact: Any) -> None:
        fact = self._reduced(fact)
        if fact.is_Equality and (rule := self._rule(fact)):
            left, right = rule
            if left.is_Symbol:
                self._conditions.append(range_of(left, left, self._domain))
            elif not is_expectation(left) or any(one.is_number for one in indices_of(left)):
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
        is_zero = self._expectations.as_unknowns(sympy.Eq(factor, 0))
        return compare(is_zero, sympy.false, self._domain).equal is True

    def _reduced(self, line: Any) -> Any:
        own = {
            one: self._symbols.setdefault(one.name, sympy.Symbol(one.name))
            for one in line.atoms(sympy.Symbol)
        }
        line = line.xreplace({one: known for one, known in own.items() if one != known})
        for _ in range(len(self._rules) + 1):  # a fact may be stated in terms of the others
            line = self._expectations.linear(line)
            before = line
            for left, right in self._rules:
                line = _replaced(line, left, right)
            if line == before:
                break
        return line


def _candidates(fact: Any, difference: Any) -> list[Any]:
    """What to solve a fact for, the best first. A symbol cannot depend on an index."""
    sums = list(sympy.ordered(difference.atoms(sympy.Sum)))
    terms = [one for one in nodes(difference, UNKNOWN) if not is_expectation(one)]
    inner = [*reversed(expectations_in(difference)), *terms]
    outside_sums = [one for one in inner if not any(series.has(one) for series in sums)]
    if _free_indices(difference):
        return [one for one in outside_sums if _free_indices(one) == _free_indices(difference)]
    symbols = [one for one in coordinates(difference).values() if one.is_Symbol]
    symbols = [one for one in symbols if one.name not in counters(difference)]
    usable = [one for one in outside_sums if is_expectation(one)]
    usable += [*symbols, *outside_sums, *sums]
    return sorted(usable, key=lambda one: one != fact.lhs)


def _free_indices(formula: Any) -> set[Any]:
    indices = {index for index in indices_of(formula) if index.is_Symbol}
    return {one for one in indices & formula.free_symbols if one.name not in counters(formula)}


def _unknown_names(formula: Any) -> set[str]:
    return {unknown_name(one) for one in nodes(formula, UNKNOWN) if not is_expectation(one)}


def _replaced(line: Any, left: Any, right: Any) -> Any:
    """A fact about x[i] holds for every index."""
    if isinstance(left, sympy.Sum):
        return with_plain_sums(line).xreplace({left: right})
    indices = [one for one in indices_of(left) if one.is_Symbol]
    if not indices:
        return line.xreplace({left: right})
    changes = {}
    for part in line.atoms(left.func):
        if len(indices_of(part)) == len(indices):
            renaming = dict(zip(indices, indices_of(part), strict=True))
            if left.xreplace(renaming) == part:
                changes[part] = right.xreplace(renaming)
    return line.xreplace(changes)
