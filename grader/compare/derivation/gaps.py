"""Whether the lines of a working divide the jump from its start to its result.

A line that still holds the whole start, or already the whole result, divides nothing: the jump is
still there, beside it. The exception is a line that one plain move from the start has made.
"""

from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import sympy

from grader.compare.conditions.algebra import SYMPY_ERRORS, expanded
from grader.compare.derivation.goal import Goal
from grader.compare.derivation.moves import difference
from grader.compare.derivation.skeleton import (
    depth_of,
    is_named,
    is_within,
    parts_of,
    ratio_of,
    sides_of,
    skeleton,
    terms_of,
)
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import is_statement, names
from grader.compare.setting import Setting, setting_of
from grader.compare.worlds import forms

Sides = tuple[Any, Any]


class Step(IntEnum):
    NONE = 0
    UNSURE = 1
    REAL = 2


class Gaps:
    def __init__(self, formulas: Sequence[Any], goal: Goal) -> None:
        """`formulas` are the start and the sound lines after it."""
        self.setting, self.is_bound = goal.setting, goal.bound is not None
        arrival = next((n for n, one in enumerate(formulas) if not goal.lack(one)), len(formulas))
        self.start, self.between = formulas[0], list(formulas[1:arrival])
        self.results = list(formulas[arrival:])
        name = self.setting.terms.unknown
        self.unknown = sympy.Symbol(name, commutative=name not in self.setting.shapes)
        self._step = cache(self._judged)

    def steps(self, most: int, *, is_sure: bool) -> int:
        """The most lines, up to `most`, of which each is a step on from those before it."""
        least = Step.REAL if is_sure else Step.UNSURE

        def longest(taken: list[Any], first: int) -> int:
            best = 0
            for place in range(first, len(self.between)):
                if len(taken) + best > most:
                    break
                if all(self._step(one, self.between[place]) >= least for one in taken):
                    best = max(best, 1 + longest([*taken, self.between[place]], place + 1))
            return best

        return longest([self.start], 0) + (not is_sure and self._may_show_work())

    def leap(self) -> str:
        """What the task is about, if that happens in one step. The other lines show none of it."""
        if is_statement(self.start):
            return ""
        shown = [one for one in self.between if self._step(self.start, one)]
        is_open, result = self.setting.is_open, self.results[0]
        if is_open(self.start) and not is_open(result) and not any(map(is_open, shown)):
            return "The expectation or sum goes all at once. Show a step that still has it."
        for name in sorted(_conditions(result) - names(self.start)):
            if not any(name in names(one) for one in shown):
                return f"Only the result is conditional on {name}. Show how that comes in."
        return ""

    def _may_show_work(self) -> bool:
        """As in `x = 3·4 - 1` and then `x = 11`, or in a derivative that is then tidied."""
        if len(self.results) < 2:
            return False
        first, last = self.results[0], self.results[-1]
        if skeleton(first) == skeleton(last):
            return _size(first) > _size(last) and not _leaves(last) <= _leaves(first)
        is_derivative = isinstance(self.start, sympy.Derivative)
        return is_derivative and not is_within(skeleton(last), skeleton(first))

    def _judged(self, start: Any, line: Any) -> Step:
        if start.is_Relational and isinstance(line, sympy.And | sympy.Or):
            return max(self._step(start, part) for part in line.args)
        if start.is_Relational and line.is_Relational:
            return self._of_relations(start, line)
        if self._dresses_up(start, line):
            return Step.REAL if self._prepares_the_next(line) else Step.NONE
        results = [skeleton(one) for one in self.results if self._dresses_up(one, line)]
        if results:
            return _beside_result(skeleton(start), skeleton(line), results[0])
        is_vanishing = bool(self.results) and skeleton(self.results[-1]) == 0
        return Step.UNSURE if is_vanishing and not self._is_about_the_start(line) else Step.REAL

    def _prepares_the_next(self, line: Any) -> bool:
        """Something new is added and taken away, and each copy joins another term next."""
        formulas = [*self.between, *self.results]
        after = formulas[formulas.index(line) + 1 :][:1]
        terms, wanted = sympy.Add.make_args(line), sympy.Add.make_args(after[0]) if after else ()
        built = [skeleton(term) for term in terms]
        pair = [one for one in built if -one in built]
        if len(pair) != 2 or len(terms) > 6 or {*pair} & set(map(skeleton, wanted)):
            return False
        own = [term for term in terms if skeleton(term) in pair]
        sums = [
            [sympy.Add(copy, term, evaluate=False) for term in terms if term not in own]
            for copy in own
        ]
        same = self.setting.compare
        return all(any(same(one, term).equal for one in some for term in wanted) for some in sums)

    def _dresses_up(self, other: Any, line: Any) -> bool:
        """On the way to a bound, a line may well be the bound less something that is not zero."""
        is_held = is_within(skeleton(other), skeleton(line))
        return is_held and not (self.is_bound and self.setting.compare(line, other).equal is False)

    def _is_about_the_start(self, line: Any) -> bool:
        """All that vanishes is equal. So the line must equal the start even where that does not."""
        if not self._looser_settings:
            return names(self.start) - forms.MOMENTS.keys() <= names(line)
        return any(one.compare(line, self.start).equal for one in self._looser_settings)

    @cached_property
    def _looser_settings(self) -> list[Setting]:
        """Each lacks one fact, or the independence, that makes the start vanish."""
        terms = self.setting.terms
        fewer = [tuple(one for one in terms.facts if one != fact) for fact in terms.facts]
        ways = [terms._replace(facts=facts) for facts in fewer]
        ways += [terms._replace(independent=())] if terms.independent else []
        settings = (setting_of(self.setting.given, way) for way in ways)
        return [one for one in settings if one.compare(self.start, sympy.S.Zero).equal is False]

    def _of_relations(self, start: Any, line: Any) -> Step:
        before, sides = sides_of(start), sides_of(line)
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
        if not is_result and _is_scaled(before, sides):
            return Step.REAL
        return Step.REAL if self._is_rewritten(start, line) else on_its_own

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

    def _is_rewritten(self, start: Any, line: Any) -> bool:
        """Nothing was done to both sides: they were expanded, or differentiated, or the like."""
        ways = (difference(*line.args), difference(*line.args[::-1]))
        return any(self.setting.compare(way, difference(*start.args)).equal for way in ways)


def _beside_result(start: Any, line: Any, result: Any) -> Step:
    """In `β + A·E(ε)`, the rest is a part of the start that is about to vanish."""
    rest = line - result
    if rest.is_Add or not set(terms_of(result)) < set(terms_of(line)):
        return Step.NONE
    if not any(is_named(part, *forms.MOMENTS, "Sum") for part in sympy.preorder_traversal(rest)):
        return Step.NONE
    rest, start = (_without_means(one) for one in (rest, start))
    return Step.REAL if rest != 0 and is_within(rest, start) else Step.UNSURE


def _conditions(formula: Any) -> set[str]:
    moments = filter(forms.is_moment, sympy.preorder_traversal(formula))
    given = (part for one in moments for part in one.args[forms.MOMENTS[one.name] :])
    return names(sympy.Tuple(*given))


def _without_means(formula: Any) -> Any:
    return formula.replace(lambda part: is_named(part, "E"), lambda part: part.args[0])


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


def _size(formula: Any) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))


def _leaves(formula: Any) -> set[Any]:
    return {part for part in sympy.preorder_traversal(formula) if not part.args}
