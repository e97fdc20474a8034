"""The values that one symbol may take, and those of them that are worth trying."""

import random
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

import mpmath
import sympy

from grader.compare.formula.ball import BITS, SPARE_BITS, Ball, Undefined, ball
from grader.compare.formula.evaluate import Evaluator

_X = sympy.Symbol("x")
_ROUND = "1 4 2 3 5 10 0.2 0.5 0.8 0.1 0.4 0.6 0.25 0.75 0.9 -1 -2 -4 -0.5 -0.2"
_SMALL = "0 1 -1 2 -2 0.5 -0.5 3 -3 1.5 -1.5"
_SCALES = [Fraction(10) ** power for power in (-30, -12, -6, -3, -2, 1, 2, 3, 6, 12, 30)]
_COMPLEX_ROUND = (1j, 1 + 1j, 2 - 1j, -1 + 2j, -2 - 1j, 2j, -1j, 3 + 4j)
_ASSUMPTIONS = {
    "positive": lambda: _X > 0,
    "negative": lambda: _X < 0,
    "nonnegative": lambda: _X >= 0,
    "nonpositive": lambda: _X <= 0,
    "nonzero": lambda: sympy.Ne(_X, 0),
    "integer": lambda: sympy.Eq(sympy.floor(_X), _X),
    "even": lambda: sympy.Eq(sympy.Mod(_X, 2), 0),
    "odd": lambda: sympy.Eq(sympy.Mod(_X, 2), 1),
}


class Domain:
    """A set of real numbers."""

    def __init__(self, condition: Any) -> None:
        self.condition = condition
        sides = [side for one in condition.atoms(sympy.Rel) for side in one.args]
        edges = sorted({_fraction(side) for side in sides if side.is_number and side.is_finite})
        chance = random.Random(0)

        def draw(low: Any, high: Any) -> Fraction:
            return Fraction(low + (high - low) * Fraction(chance.randrange(1, 9973), 9973))

        spans = [(-1, 1), (-4, 4), (-12, 12), *pairwise(edges)]
        spans += [(edge - 3, edge + 3) for edge in edges if edge]
        drawn = [draw(*span) for _ in range(max(96 // len(spans), 2)) for span in spans]
        middles = [low + (high - low) * n / 4 for low, high in pairwise(edges) for n in (2, 1, 3)]
        beside = [edge + step for step in (1, -1, 2, -2, 3, -3) for edge in edges]
        far = [
            e + sign * scale for e in {Fraction(0), *edges} for scale in _SCALES for sign in (1, -1)
        ]

        self.round: list[Any] = self._keep(
            [*map(Fraction, _ROUND.split()), *beside, *middles, *edges]
        )[:8]
        self.small: list[Any] = self._keep([*map(Fraction, _SMALL.split()), *edges, *middles])
        self.extreme: list[Any] = self._keep(sorted(far))
        self.generic: list[Any] = self._keep(drawn)
        self.discrete = len(self.generic) < 4
        if self.discrete:
            whole = [Fraction(round(value)) for value in drawn]
            self.generic = self._keep([*self.round, *self.small, *whole])
        self.ladder = sorted({*self.round, *self.small, *self.extreme, *self.generic[:12]})

    def holds(self, value: Ball) -> bool:
        try:
            return bool(Evaluator().at(self.condition, {_X.name: value}))
        except Undefined:
            return False

    def _keep(self, values: Iterable[Fraction]) -> list[Fraction]:
        # A domain is made once and shared, so it must not depend on its first caller's precision.
        with mpmath.workprec(BITS + SPARE_BITS):
            return [value for value in dict.fromkeys(values) if self.holds(ball(value))]


class ComplexDomain(Domain):
    """The complex plane, or its imaginary axis."""

    def __init__(self, *, imaginary: bool) -> None:
        super().__init__(sympy.true)
        self.imaginary = imaginary
        axis = [complex(0, value) for value in self.generic]
        if imaginary:
            self.round = [complex(0, value) for value in self.round]
            self.small = [complex(0, value) for value in self.small if value]
            self.extreme = [complex(0, value) for value in self.extreme]
            self.generic = axis
            return
        self.round = list(_COMPLEX_ROUND)
        self.small = [*self.small[:5], *_COMPLEX_ROUND]
        self.extreme += [float(value) * (0.6 + 0.8j) for value in self.extreme]
        real_parts = random.Random(0).sample(self.generic, len(axis))
        self.generic = [float(real) + other for real, other in zip(real_parts, axis, strict=True)]

    def holds(self, value: Ball) -> bool:
        return not self.imaginary or bool(value.value.imag and not value.value.real)

    def _keep(self, values: Iterable[Fraction]) -> list[Fraction]:
        return list(dict.fromkeys(values))


@lru_cache(maxsize=256)
def from_set(allowed: Any) -> Domain:
    if not isinstance(allowed, sympy.Set):
        raise TypeError(f"A domain must be a sympy set, such as Interval(0, 1), not {allowed!r}.")
    if allowed is sympy.S.Complexes:
        return _complex(imaginary=False)
    return Domain(sympy.true if allowed is sympy.Reals else allowed.as_relational(_X))


def from_assumptions(assumptions: Mapping[str, bool]) -> Domain:
    if assumptions.get("complex") and not assumptions.get("real"):
        return _complex(imaginary=bool(assumptions.get("imaginary")))
    return _assuming(tuple(name for name in _ASSUMPTIONS if assumptions.get(name)))


@lru_cache(maxsize=256)
def whole_numbers(domain: Domain) -> Domain:
    """The domain of a symbol that counts the terms of a sum. All the reals become 1, 2, 3..."""
    if domain.discrete:
        return domain
    condition = _X > 0 if domain.condition is sympy.true else domain.condition
    return Domain(sympy.And(condition, _ASSUMPTIONS["integer"]()))


@lru_cache
def _complex(*, imaginary: bool) -> Domain:
    return ComplexDomain(imaginary=imaginary)


@lru_cache
def _assuming(names: tuple[str, ...]) -> Domain:
    return Domain(sympy.And(*(_ASSUMPTIONS[name]() for name in names)))


def _fraction(number: Any) -> Fraction:
    return Fraction(number.p, number.q) if number.is_Rational else Fraction(repr(float(number)))
