"""Comparing two lines, given some facts and the linearity of expectations."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.derivation.progress import is_statement
from grader.compare.formula import compare
from grader.compare.formula.verdict import Verdict

E = sympy.Function("E")
_ROUNDS = 5  # of facts that are stated in terms of other facts


class Facts:
    def __init__(
        self,
        start: Any,
        facts: Sequence[Any],
        random: Collection[Any],
        domain: Mapping[str, Any] | None,
    ) -> None:
        self._domain, self._random = domain, {str(one) for one in random}
        # Symbols go by name, and have the assumptions that the check gave them.
        self._symbols = {
            one.name: one for given in (start, *facts) for one in given.atoms(sympy.Symbol)
        }
        self._condition = sympy.And(*(one for one in facts if not isinstance(one, sympy.Eq)))
        self._rules: list[tuple[Any, Any]] = []
        for fact in (one for one in facts if isinstance(one, sympy.Eq)):
            self._learn(fact)

    def compare(self, line: Any, before: Any) -> Verdict:
        sides = [_as_unknowns(self._reduced(one)) for one in (line, before)]
        condition = _as_unknowns(self._reduced(self._condition))
        if is_statement(line):
            sides = [sympy.And(side, condition) for side in sides]
        elif condition != sympy.true:
            sides = [sympy.Piecewise((side, condition), (0, True)) for side in sides]
        return compare(sides[0], sides[1], self._domain)

    def _learn(self, fact: Any) -> None:
        """As a rule that replaces one expectation, or else one symbol, best on its left side."""
        left, right = self._reduced(fact.lhs), self._reduced(fact.rhs)
        if isinstance(
            left, sympy.Symbol | sympy.Indexed | AppliedUndef | sympy.Sum
        ) and not right.has(left):
            self._rules.append((left, right))
            return
        for side in (left, right):
            expectations = list(sympy.ordered(side.atoms(AppliedUndef)))
            for unknown in (*reversed(expectations), *sympy.ordered(side.free_symbols)):
                if len(found := sympy.solve(left - right, unknown, check=False)) == 1:
                    self._rules.append((unknown, found[0]))
                    return
        if sympy.expand(left - right) != 0:
            raise ValueError(f"The fact {fact} must fix one symbol or expectation.")

    def _reduced(self, line: Any) -> Any:
        own = {
            one: self._symbols.setdefault(one.name, sympy.Symbol(one.name))
            for one in line.atoms(sympy.Symbol)
        }
        line = line.xreplace(own)
        for _ in range(_ROUNDS):
            line = line.replace(_is_expectation, lambda one: self._linear(one.args[0]))
            before = line
            for left, right in self._rules:
                line = _replaced(line, left, right)
            if line == before:
                break
        return line

    def _linear(self, inside: Any) -> Any:
        """An expectation as a sum of constants, each times that of a product of random things."""
        terms = []
        for term in sympy.Add.make_args(sympy.expand(inside)):
            factors = sympy.Mul.make_args(term)
            varying = sympy.Mul(*filter(self._is_random, factors))
            constant = sympy.Mul(*(one for one in factors if not self._is_random(one)))
            if isinstance(varying, sympy.Sum):
                terms.append(constant * sympy.Sum(self._linear(varying.function), *varying.limits))
            else:
                terms.append(constant if varying == 1 else constant * E(varying))
        return sympy.Add(*terms)

    def _is_random(self, part: Any) -> bool:
        if _is_expectation(part):
            return False
        if isinstance(part, sympy.Symbol):
            return part.name in self._random
        is_drawn = isinstance(part, AppliedUndef) and part.name in self._random
        return is_drawn or any(map(self._is_random, part.args))


def _is_expectation(part: Any) -> bool:
    return isinstance(part, AppliedUndef) and part.name == "E" and len(part.args) == 1


def _indices(part: Any) -> list[Any]:
    indexed = sympy.ordered(part.atoms(sympy.Indexed))
    return list(dict.fromkeys(index for one in indexed for index in one.indices))


def _replaced(line: Any, left: Any, right: Any) -> Any:
    """A fact about x[i] holds for every index."""
    indices = (
        [] if isinstance(left, sympy.Sum) else [one for one in _indices(left) if one.is_Symbol]
    )
    if not indices:
        return line.xreplace({left: right})
    changes = {}
    for part in line.atoms(left.func):
        if len(_indices(part)) == len(indices):
            renaming = dict(zip(indices, _indices(part), strict=True))
            if left.xreplace(renaming) == part:
                changes[part] = right.xreplace(renaming)
    return line.xreplace(changes)


def _as_unknowns(line: Any) -> Any:
    """An expectation that no fact fixes can have any value, whatever its random symbols are."""

    def unknown(expectation: Any) -> Any:
        indices = _indices(expectation)
        blanks = {index: sympy.Symbol(f"·{place or ''}") for place, index in enumerate(indices)}
        name = f"E[{expectation.args[0].xreplace(blanks)}]"
        return sympy.IndexedBase(name)[tuple(indices)] if indices else sympy.Symbol(name, real=True)

    return line.replace(_is_expectation, unknown)
