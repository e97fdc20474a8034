"""Whether an equation or an inequality lies on the way from a start to a result."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy

from grader.compare.conditions.algebra import SYMPY_ERRORS, expanded
from grader.compare.derivation.goal import tidied
from grader.compare.derivation.moves import difference
from grader.compare.derivation.skeleton import (
    Step,
    depth_of,
    is_within,
    parts_of,
    ratio_of,
    sides_of,
    terms_of,
)
from grader.compare.formula.ball import GaveUp
from grader.compare.setting import Setting

Sides = tuple[Any, Any]


class Relations:
    def __init__(self, setting: Setting, results: Sequence[Any]) -> None:
        self.setting, self.results, name = setting, results, setting.terms.unknown
        self.unknown = sympy.Symbol(name, commutative=name not in setting.shapes)

    def step(self, start: Any, line: Any) -> Step:
        before, sides = sides_of(start), sides_of(line)
        if self._squares_a_root_away(before, sides):
            return Step.REAL
        if _holds_both(before, sides) or self._is_wrapped(before, sides):
            return Step.NONE
        bare = _without_common_parts(sides)
        on_its_own = Step.NONE if self._is_solved(bare) else self._alone(bare)
        if factor := ratio_of(_gap(sides), _gap(before)):
            is_real = self._is_real_rearrangement(before, sides, abs(factor), bool(on_its_own))
            return Step.REAL if is_real else Step.NONE
        if _holds_gap(before, sides) or _holds_both(before, bare):
            return Step.NONE
        is_result = self.unknown in bare or any(_holds_both(one, sides) for one in self._results())
        if on_its_own == Step.REAL or self._is_peeled(before, bare):
            return Step.REAL
        if not is_result and (_is_scaled(before, sides) or self._clears_unknown(before, sides)):
            return Step.REAL
        is_new = not (is_result or any(ratio_of(_gap(sides), _gap(one)) for one in self._results()))
        gaps = [difference(*start.args), *(_numerators(start) if is_new else [])]
        return Step.REAL if self._is_rewritten(line, gaps) else on_its_own

    def _squares_a_root_away(self, before: Sides, sides: Sides) -> bool:
        def has_a_root(pair: Sides) -> bool:
            powers = sympy.Tuple(*pair).atoms(sympy.Pow)
            return any(one.base.has(self.unknown) and not one.exp.is_Integer for one in powers)

        is_squared = {*sides} == {side**2 for side in before} and self.unknown not in sides
        return is_squared and has_a_root(before) and not has_a_root(sides)

    def _is_real_rearrangement(
        self, before: Sides, sides: Sides, factor: Any, is_new: bool
    ) -> bool:
        """It has the terms of the start, moved or times a number. `is_new` if it is no result."""
        if self._is_peeled(before, sides) or _is_cleared(before, sides):
            return True
        if 0 in sides and 0 not in before and self.results:  # as for a quadratic, or a square
            last = self.results[-1]
            if not last.is_Relational or (0 in last.args and self.unknown not in sides_of(last)):
                return True
        clears = factor == _gap(before).as_content_primitive()[0].q
        is_plain = 0 in sides or -self.unknown in sides
        is_natural = factor == 1 or is_new or (clears and not is_plain)
        return is_natural and self._is_gathered(before, sides)

    def _clears_unknown(self, before: Sides, sides: Sides) -> bool:
        """It is the start times the denominator that held the unknown, and by nothing more."""
        if not self.unknown.is_commutative or not _gap(before).is_rational_function():
            return False
        with suppress(GaveUp, *SYMPY_ERRORS):
            top, bottom = sympy.fraction(sympy.together(_gap(before)))
            return bottom.has(self.unknown) and expanded(top) in (_gap(sides), -_gap(sides))
        return False

    def _is_wrapped(self, before: Sides, sides: Sides) -> bool:
        """The one side that had the unknown has been put inside a function."""
        own = [side for side in before if side.has(self.unknown)]
        functions = [side for side in sides if not (side.is_Add or side.is_Mul)]
        return len(own) == 1 and any(own[0] in side.args for side in functions)

    def _is_solved(self, sides: Sides) -> bool:
        """Or it would be, but for a number by which both sides were multiplied."""
        for own, other in (sides, sides[::-1]):
            factor, rest = own.as_coeff_Mul()
            if rest == self.unknown and not other.has(rest):
                return bool((other.as_content_primitive()[0] / factor).is_Integer or factor == 1)
        return False

    def _results(self) -> list[Sides]:
        return [sides_of(one) for one in self.results if one.is_Relational]

    def _alone(self, sides: Sides) -> Step:
        """What a line is worth if nothing shows that it came from the start."""
        is_doubtful = 0 < self._depth(sides) < 2
        for result in self._results():
            if _holds_both(result, sides):
                return Step.NONE
            if factor := ratio_of(_gap(sides), _gap(result)):
                is_scaled = _is_scaled(result, sides) and not _is_cleared(result, sides)
                return Step.NONE if abs(factor) == 1 or is_scaled else Step.UNSURE
            if _holds_gap(result, sides) or _holds_ratio(result, sides):
                return Step.NONE
            is_doubtful |= _holds_gap((_gap(result).as_numer_denom()[0], 0), sides)
        return Step.UNSURE if is_doubtful else Step.REAL

    def _depth(self, sides: Sides) -> int:
        return sum(depth_of(self.unknown, side) for side in sides)

    def _is_gathered(self, before: Sides, sides: Sides) -> bool:
        """It has fewer terms, or they are better sorted."""

        def spread(pair: Sides) -> tuple[int, int]:
            counts = [len(terms_of(side)) for side in pair]
            return sum(counts), max(counts)

        def is_sorted(pair: Sides) -> bool:
            kinds = [{term.has(self.unknown) for term in terms_of(side)} for side in pair]
            return kinds in ([{True}, {False}], [{False}, {True}])

        return spread(sides) < spread(before) or (is_sorted(sides) and not is_sorted(before))

    def _is_peeled(self, before: Sides, sides: Sides) -> bool:
        """What holds the unknown is a part of the start, from which something has been undone."""
        own = [side for side in sides if side.has(self.unknown)]
        counts = [sum(side.count(self.unknown) for side in pair) for pair in (before, sides)]
        if counts[0] != counts[1] or not 0 < self._depth(sides) < self._depth(before):
            return False
        parts = [part for side in before for part in parts_of(side)]
        return all(any(self._is_part(side, part) for part in parts) for side in own)

    def _is_part(self, side: Any, whole: Any) -> bool:
        numerator = sympy.Mul(*(one.p if one.is_Rational else one for one in whole.args))
        ways = [side, *(one for one in (-side, 1 / side) if one != self.unknown)]
        return any(
            way == one or (way.func == one.func and one.is_Mul | one.is_Add and _is_among(way, one))
            for way in ways
            for one in ([whole, numerator] if whole.is_Mul else [whole])
        )

    def _is_rewritten(self, line: Any, gaps: list[Any]) -> bool:
        """Its sides differ as those of the start do, once expanded, differentiated or the like."""
        ways = (difference(*line.args), difference(*line.args[::-1]))
        return any(self.setting.compare(way, gap).equal for way in ways for gap in gaps)


def _numerators(relation: Any) -> list[Any]:
    """The difference of its sides with the fractions cleared, if that takes no calculus."""
    if relation.has(sympy.Derivative, sympy.Integral):
        return []
    top = tidied(difference(*relation.args)).as_numer_denom()[0]
    return [top.as_content_primitive()[1]]


def _gap(sides: Sides) -> Any:
    return sides[0] - sides[1]


def _holds_both(small: Sides, large: Sides) -> bool:
    return any(all(map(is_within, small, way)) for way in (large, large[::-1]))


def _holds_gap(small: Sides, large: Sides) -> bool:
    ways = [_gap(small), -_gap(small)] if _gap(small).is_Add else []
    return any(is_within(way, side) for way in ways for side in large)


def _holds_ratio(small: Sides, large: Sides) -> bool:
    ways = [] if 0 in small else [small[0] / small[1], small[1] / small[0]]
    return any(is_within(way, side) for way in ways for side in large if way.is_Mul)


def _is_among(some: Any, every: Any) -> bool:
    return set(some.args) <= set(every.args)


def _is_scaled(before: Sides, sides: Sides) -> bool:
    """Both sides were multiplied by the same thing."""
    with suppress(GaveUp, *SYMPY_ERRORS):
        for left, right in () if 0 in (*before, *sides) else (sides, sides[::-1]):
            if expanded((left * before[1] - right * before[0]).as_numer_denom()[0]) == 0:
                return True
    return False


def _is_cleared(before: Sides, sides: Sides) -> bool:
    """Of its fractions."""

    def has_fractions(pair: Sides) -> bool:
        return any(side.as_content_primitive()[0].q > 1 for side in pair)

    is_reduced = sympy.gcd(*(side.as_content_primitive()[0] for side in sides)) == 1
    is_whole = is_reduced and not has_fractions(sides)
    return has_fractions(before) and is_whole and _is_scaled(before, sides)


def _without_common_parts(sides: Sides) -> Sides:
    """Without the terms, factors and functions that both sides have."""
    left, right = sides
    common = sympy.Add(*set(terms_of(left)) & set(terms_of(right)))
    factors = set.intersection(
        *(set(sympy.Mul.make_args(one)) for one in terms_of(left) + terms_of(right) or [left])
    )
    scale = sympy.Mul(*(one for one in factors if one.is_commutative and not one.is_number))
    if common != 0:
        return _without_common_parts((left - common, right - common))
    if scale != 1 and 0 not in sides:
        left, right = (sympy.Add(*(term / scale for term in terms_of(side))) for side in sides)
        return _without_common_parts((left, right))
    differing = [pair for pair in zip(left.args, right.args, strict=False) if pair[0] != pair[1]]
    is_alike = left.func == right.func and not (left.is_Add or left.is_Mul)
    return _without_common_parts(differing[0]) if is_alike and len(differing) == 1 else sides
