"""One comparison: two formulas, tried at point after point."""

import random
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from itertools import chain
from typing import Any

import mpmath
from msgspec.structs import replace

from grader.compare.formula import calculus, probes, sets
from grader.compare.formula.ball import (
    BITS,
    SPARE_BITS,
    Ball,
    NoCase,
    OutOfRange,
    Point,
    Pole,
    Undefined,
    difference,
    is_sharp,
    total,
)
from grader.compare.formula.domain import ComplexDomain
from grader.compare.formula.evaluate import BUDGET, Evaluator, is_complex
from grader.compare.formula.gaps import Gaps
from grader.compare.formula.names import CALCULUS, VARIABLE, coordinates, owner, settings_of
from grader.compare.formula.probes import Domains, Values, exact
from grader.compare.formula.switches import switches
from grader.compare.formula.verdict import Comparison, other_members, other_value

WANTED, NEEDED, TRIED = 16, 3, 300  # generic points
ALLOWANCE = BUDGET // 8  # what costly formulas may spend on each kind of point that is optional
MODERATE = 100  # numerical integrals and series are trusted within this factor of 1


class Trial:
    def __init__(
        self,
        sides: tuple[Any, Any],
        domains: Domains,
        *,
        ties: bool,
        undeclared: Set[str],
        variables: Set[str],
    ) -> None:
        """The answer and the reference may differ by what is constant in `variables`, if any."""
        self.sides, self.domains, self.ties = sides, domains, ties
        self.variables = variables
        self.approximate = any(map(calculus.is_approximate, sides))
        self.costly = any(side.has(*CALCULUS) for side in sides)
        self.evaluator = _evaluator(sides[1], domains)
        self.gaps = Gaps(sides, domains, undeclared, self.evaluator)
        self.support = 0
        self.ever_true = False
        self.ever_valued = False  # whether the answer may have a value where the reference has
        self.excused_gap = Comparison(None)
        self.failed_cases: set[Any] = set()

    def verdict(self) -> Comparison:
        easy = self._within_allowance(probes.round_points(self.domains))
        if refuting := [found for values in easy if (found := self._try(values, True))]:
            return min(refuting, key=_awkwardness)
        if self.domains:
            self.support = 0  # round numbers agree by coincidence too often
            for values, generic in self._points():
                if found := self._try(values, generic):
                    return found
        if not self.ever_valued:
            return replace(self.excused_gap, equal=None)
        # Two equations that were never seen to hold may have solutions that no line met.
        unseen = len(self.domains) > 1 and self.sides[1].is_Equality and not self.ever_true
        untested = self.failed_cases - self.evaluator.computed_cases
        supported = self.support >= (NEEDED if self.domains else 1)
        return Comparison(True if supported and not unseen and not untested else None)

    def _points(self) -> Iterator[tuple[Values | Point, bool]]:
        start = self.evaluator.budget
        for values in probes.generic_points(self.domains, TRIED):
            if self.support >= WANTED or (self.support >= NEEDED and self._overspent(start)):
                break
            yield values, True
        special = list(probes.special_points(self.domains))
        if self.approximate:
            special = [values for values in special if _is_moderate(values)]
        if self.costly:  # only some will be tried, and they should be of all kinds
            random.Random(5).shuffle(special)
        discrete = all(domain.discrete for domain in self.domains.values())
        yield from ((values, discrete) for values in self._within_allowance(iter(special)))
        yield from probes.switch_points(self._switches(), self.domains, self.evaluator)

    def _switches(self) -> list[Any]:
        found = dict.fromkeys(switch for side in self.sides for switch in switches(side))
        # A lone symbol's zero is on the grid, and a sum's own index has no value outside it.
        return [
            one
            for one in found
            if not isinstance(one, VARIABLE) and coordinates(one).keys() <= self.domains.keys()
        ]

    def _within_allowance(self, points: Iterator[Values]) -> Iterator[Values]:
        start = self.evaluator.budget
        for values in points:
            if self._overspent(start):
                return
            yield values

    def _overspent(self, start: int) -> bool:
        return self.costly and start - self.evaluator.budget > ALLOWANCE

    def _try(self, values: Mapping[str, Any], generic: bool) -> Comparison | None:
        """A refutation, if the point is one. A difference must outlast a rise in precision."""
        for bits in (BITS, (2 if self.approximate else 8) * BITS):
            with mpmath.workprec(bits + SPARE_BITS):
                is_exact = not any(isinstance(value, Ball) for value in values.values())
                point = exact(dict(values)) if is_exact else values
                try:
                    refutation, sharp = self._compare(point, generic)
                except Undefined:
                    return None
                if refutation and (refutation.gap or bits > BITS):
                    return refutation
                if not refutation and (sharp or not generic):
                    if generic and sharp:
                        self.support += 1
                    return None
            self.evaluator.spend(200)
        return None

    def _compare(self, point: Point, generic: bool) -> tuple[Comparison | None, bool]:
        """How the sides differ at the point, if they do, and whether their values are sharp."""
        answer, reference = self.sides
        right = self.evaluator.at(reference, point)
        tied = self.evaluator.tied
        try:
            got = self.evaluator.at(answer, point)
        except Undefined as lack:
            if self._is_fault(lack, point, right, generic):
                return other_value(point, None, right), True
            raise
        self.ever_valued = True
        if (tied or self.evaluator.tied) and not self.ties:
            raise Undefined
        if isinstance(got, sets.Members) and isinstance(right, sets.Members):
            return self._compare_sets(point, got, right)
        if not (isinstance(got, Ball) and isinstance(right, Ball)):
            self.ever_true |= got is True and right is True
            return (None if got is right else other_value(point, got, right)), True
        if self.variables:
            right = total([right, self._constant(point)])
        if difference(got, right).value:
            return other_value(point, got, right), True
        return None, is_sharp(got, right)

    def _is_fault(self, lack: Undefined, point: Point, right: Any, generic: bool) -> bool:
        """Whether the answer is wrong to have no value at a point where the reference has one."""
        if self.gaps.is_excused(lack):
            if generic and not self.excused_gap.gap:
                self.excused_gap = other_value(point, None, right)
            return False
        if not isinstance(lack, NoCase | Pole | OutOfRange):
            self.ever_valued |= generic
            if generic and lack.case is not None:
                self.failed_cases.add(lack.case)
            return False
        if isinstance(lack, Pole) and not generic:  # at extreme points, tiny values pass for zero
            return False
        return self.gaps.is_region(point, lack)

    def _compare_sets(
        self, point: Point, got: sets.Members, right: sets.Members
    ) -> tuple[Comparison | None, bool]:
        size = got.size() + right.size()
        self.evaluator.spend(size * size // 8)
        for member in sets.candidates(got, right, ties=self.ties):
            self.evaluator.spend(1 + size // 4)
            if (surplus := got.has(member)) != right.has(member):
                return other_members(point, member, surplus=surplus), True
        return None, sets.is_sharp_set(got) and sets.is_sharp_set(right)

    def _constant(self, point: Point) -> Ball:
        """The answer less the reference, at other values of the variables alone."""
        anchors = chain(probes.round_points(self.domains), probes.generic_points(self.domains, 8))
        for values in anchors:
            anchor = {**point, **exact({name: values[name] for name in self.variables})}
            if anchor != point:
                with suppress(Undefined):
                    return difference(*(self.evaluator.at(side, anchor) for side in self.sides))
        raise Undefined


def _evaluator(reference: Any, domains: Domains) -> Evaluator:
    evaluator = Evaluator()
    has_complex_symbol = any(isinstance(domain, ComplexDomain) for domain in domains.values())
    evaluator.always_complex = has_complex_symbol or is_complex(reference)
    evaluator.fading = calculus.is_endless(reference)
    evaluator.choices = {
        owner(name): domain.generic
        for name, domain in domains.items()
        if domain.discrete and name == settings_of(owner(name))[0]
    }
    return evaluator


def _is_moderate(values: Values) -> bool:
    return all(1 / MODERATE < abs(value) < MODERATE for value in values.values() if value)


def _awkwardness(found: Comparison) -> int:
    return len(f"{found.point}{found.got}{found.expected}{found.member}")
