"""The values that one symbol may take, and those of them that are worth trying."""

import random
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy

from grader.compare.formula.evaluate import Ball, Evaluator, Undefined, ball

_X = sympy.Symbol("x")
_ROUND = "1 4 2 3 5 10 0.2 0.5 0.8 0.1 0.4 0.6 0.25 0.75 0.9 -1 -2 -4 -0.5 -0.2"
_SMALL = "0 1 -1 2 -2 0.5 -0.5 3 -3 1.5 -1.5"
_SCALES = [Fraction(10) ** power for power in (-30, -12, -6, -3, -2, 1, 2, 3, 6, 12, 30)]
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

        self.round = self._keep([*map(Fraction, _ROUND.split()), *beside, *middles, *edges])[:8]
        self.small = self._keep([*map(Fraction, _SMALL.split()), *edges, *middles])
        self.extreme = self._keep(sorted(far))
        self.generic = self._keep(drawn)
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
        return [value for value in dict.fromkeys(values) if self.holds(ball(value))]


@lru_cache(maxsize=256)
def from_set(allowed: Any) -> Domain:
    if not isinstance(allowed, sympy.Set):
        raise TypeError(f"A domain must be a sympy set, such as Interval(0, 1), not {allowed!r}.")
    return Domain(sympy.true if allowed is sympy.Reals else allowed.as_relational(_X))


def from_assumptions(symbol: Any) -> Domain:
    return _assuming(tuple(name for name in _ASSUMPTIONS if symbol.assumptions0.get(name)))


@lru_cache
def _assuming(names: tuple[str, ...]) -> Domain:
    return Domain(sympy.And(*(_ASSUMPTIONS[name]() for name in names)))


def _fraction(number: Any) -> Fraction:
    return Fraction(number.p, number.q) if number.is_Rational else Fraction(repr(float(number)))
