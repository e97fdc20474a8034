"""The expectation E: its linearity, and two ways to give it a value."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.derivation.algebra import expanded
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import UNKNOWN, coordinates, names, unknown_name

E = sympy.Function("E")
CHANCES = (sympy.Rational(1, 2), sympy.Rational(3, 10), sympy.Rational(1, 5))
# Among more expectations than this, three outcomes force identities that do not hold in general.
MOST_FOR_OUTCOMES = 5


def is_expectation(part: Any) -> bool:
    return isinstance(part, AppliedUndef) and part.name == "E" and len(part.args) == 1


def expectations_in(formula: Any) -> list[Any]:
    return list(filter(is_expectation, sympy.ordered(formula.atoms(AppliedUndef))))


def indices_of(part: Any) -> list[Any]:
    indexed = sympy.ordered(part.atoms(sympy.Indexed))
    return list(dict.fromkeys(index for one in indexed for index in one.indices))


class Expectations:
    def __init__(self, random: Iterable[Any]) -> None:
        self.random = {
            unknown_name(one) if isinstance(one, UNKNOWN) else str(one) for one in random
        }

    def linear(self, line: Any) -> Any:
        """Each expectation as a sum of constants, each times that of a product of random things."""
        return line.replace(is_expectation, lambda one: self._linear(one.args[0]))

    def is_moment(self, expectation: Any) -> bool:
        """Whether it is of a product of powers, so that no identity ties it to another such."""
        powers = [one.as_base_exp() for one in sympy.Mul.make_args(expectation.args[0])]
        return len(indices_of(expectation)) <= 1 and all(
            isinstance(base, sympy.Symbol | sympy.Indexed) and power.is_Integer
            for base, power in powers
        )

    def as_unknowns(self, line: Any) -> Any:
        """With any value at all for each expectation. What holds then, holds in truth."""
        return line.replace(is_expectation, self._unknown)

    def over_outcomes(self, line: Any) -> Any:
        """With each expectation as a mean of three outcomes. What fails then, fails in truth."""

        def mean(expectation: Any) -> Any:
            values = [self._in_outcome(expectation.args[0], n) for n in range(len(CHANCES))]
            return sum(chance * value for chance, value in zip(CHANCES, values, strict=True))

        return line.replace(is_expectation, mean)

    def domain_over_outcomes(self, domain: Mapping[str, Any]) -> dict[str, Any]:
        stated = self.random & domain.keys()
        copies = {_name_in(name, n): domain[name] for name in stated for n in range(len(CHANCES))}
        return {**domain, **copies}

    def _linear(self, inside: Any) -> Any:
        whole = {one: int(one) for one in inside.atoms(sympy.Float) if (one % 1).is_zero}
        try:
            inside = expanded(sympy.sympify(inside.xreplace(whole)))
        except GaveUp:
            return E(inside)
        terms = []
        for term in sympy.Add.make_args(inside):
            factors = sympy.Mul.make_args(term)
            varying = sympy.Mul(*filter(self._is_random, factors))
            constant = sympy.Mul(*(one for one in factors if not self._is_random(one)))
            if isinstance(varying, sympy.Sum) and not any(map(self._is_random, varying.limits)):
                terms.append(constant * sympy.Sum(self._linear(varying.function), *varying.limits))
            else:
                terms.append(constant if varying == 1 else constant * E(varying))
        return sympy.Add(*terms)

    def _is_random(self, part: Any) -> bool:
        if is_expectation(part):
            return False
        if isinstance(part, sympy.Symbol):
            return part.name in self.random
        is_drawn = isinstance(part, AppliedUndef) and part.name in self.random
        return is_drawn or any(map(self._is_random, part.args))

    def _unknown(self, expectation: Any) -> Any:
        """It depends on each constant inside it, since a sum or a derivative may vary that."""
        inside = expectation.args[0]
        indices = indices_of(inside)
        if self.is_moment(expectation) and indices and not names(indices[0]) & self.random:
            blanked = inside.replace(
                lambda one: isinstance(one, sympy.Indexed),
                lambda one: one.base[(sympy.Symbol("·"),) * len(one.indices)],
            )
            return sympy.IndexedBase(f"E[{blanked}]")[indices[0]]
        free = [one for one in coordinates(inside).values() if not isinstance(one, UNKNOWN)]
        constants = sorted((one for one in free if one.name not in self.random), key=str)
        if constants:
            return sympy.Function(f"E[{inside}]")(*constants)
        sign = {"nonnegative": True} if inside.is_nonnegative else {"real": True}
        return sympy.Symbol(f"E[{inside}]", **sign)

    def _in_outcome(self, part: Any, outcome: int) -> Any:
        if isinstance(part, sympy.Symbol | sympy.IndexedBase):
            if part.name not in self.random:
                return part
            assumptions = {key: value for key, value in part.assumptions0.items() if value}
            kind = sympy.Symbol if isinstance(part, sympy.Symbol) else sympy.IndexedBase
            return kind(_name_in(part.name, outcome), **assumptions)
        arguments = [self._in_outcome(one, outcome) for one in part.args]
        if isinstance(part, AppliedUndef) and part.name in self.random:
            return sympy.Function(_name_in(part.name, outcome))(*arguments)
        return part.func(*arguments) if arguments else part


def _name_in(name: str, outcome: int) -> str:
    return f"{name} (with chance {float(CHANCES[outcome])})"
