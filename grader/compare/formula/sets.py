"""A set at a point: a test of membership, and the places at which that test may change."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import mpmath
import sympy
from sympy import S

from grader.compare.formula.ball import (
    ZERO,
    Ball,
    GaveUp,
    Undefined,
    ball,
    difference,
    is_sharp,
    product,
    quotient,
    total,
)
from grader.compare.formula.calculus import Evaluate
from grader.compare.formula.names import coordinates

Member = Ball | tuple["Member", ...]
NEIGHBOURS = 12  # how many points of a lattice are tried on each side of a mark
_INFINITY = Ball(mpmath.inf, ZERO)
_COMBINED: dict[type, Callable[[list[bool]], bool]] = {
    sympy.Union: any,
    sympy.Intersection: all,
    sympy.Complement: lambda inside: inside[0] and not inside[1],
    sympy.SymmetricDifference: lambda inside: inside[0] != inside[1],
}


class Lattice(NamedTuple):
    """The numbers origin + n * step, for whole n."""

    origin: Ball
    step: Ball

    def at(self, index: Ball) -> Ball:
        return total([self.origin, product([index, self.step])])

    def index_of(self, number: Ball) -> Ball:
        return quotient(difference(number, self.origin), self.step)


class Members(NamedTuple):
    has: Callable[[Member], bool]
    points: tuple[Member, ...] = ()  # listed one by one
    ends: tuple[Ball, ...] = ()  # of intervals
    lattices: tuple[Lattice, ...] = ()

    def size(self) -> int:
        return 1 + len(self.points) + len(self.ends) + 8 * len(self.lattices)


def members(node: Any, evaluate: Evaluate) -> Members:
    if type(node) in _COMBINED:
        parts = [members(part, evaluate) for part in node.args]
        return Members(
            lambda member: _COMBINED[type(node)]([part.has(member) for part in parts]),
            tuple(point for part in parts for point in part.points),
            tuple(end for part in parts for end in part.ends),
            tuple(lattice for part in parts for lattice in part.lattices),
        )
    if isinstance(node, sympy.FiniteSet) or node is S.EmptySet:
        points = tuple(_member(part, evaluate) for part in node.args)
        return Members(lambda member: any(_same(member, point) for point in points), points)
    if isinstance(node, sympy.Interval):
        low, high = evaluate(node.start, {}), evaluate(node.end, {})
        return _interval(low, high, bool(node.left_open), bool(node.right_open))
    if node is S.Complexes:
        return Members(_is_finite)
    if isinstance(node, sympy.Range):
        start, stop, step = (evaluate(part, {}) for part in node.args)
        return _range(start, stop, step)
    if node is S.Naturals or node is S.Naturals0:
        return _range(ball(1 if node is S.Naturals else 0), _INFINITY, ball(1))
    if node is S.Integers:
        return _on_lattice(Lattice(ball(0), ball(1)), lambda _: True, ())
    if isinstance(node, sympy.ImageSet):
        return _image(node, evaluate)
    raise GaveUp


def candidates(left: Members, right: Members, *, ties: bool) -> list[Member]:
    """If the two sets differ, one of these is in one set only."""
    # A Python set has no fixed order, and the same answer should always get the same words.
    points = sorted([*left.points, *right.points], key=_order)
    ends = [*left.ends, *right.ends]
    lattices = list(dict.fromkeys([*left.lattices, *right.lattices]))
    marks = [mark for mark in (*points, *ends, ball(0)) if _is_finite(mark)]
    numbers = list(dict.fromkeys(mark for mark in marks if isinstance(mark, Ball)))
    found: list[Member] = [*points, *numbers, *_between(numbers), ball(0.3 + 0.7j)]
    found += [near for lattice in lattices for mark in numbers for near in _near(lattice, mark)]
    if not ties:
        open_to_doubt = [end for end in ends if not any(_same(end, point) for point in points)]
        found = [one for one in found if not any(_same(one, end) for end in open_to_doubt)]
    return list(dict.fromkeys(found))


def is_sharp_set(one: Members) -> bool:
    return all(is_sharp(number) for number in _numbers((*one.points, *one.ends)))


def _order(member: Member) -> list[tuple[Any, Any]]:
    return [(number.value.real, number.value.imag) for number in _numbers(member)]


def _numbers(member: Member) -> Iterator[Ball]:
    if isinstance(member, Ball):
        yield member
    else:
        for part in member:
            yield from _numbers(part)


def _member(node: Any, evaluate: Evaluate) -> Member:
    if isinstance(node, sympy.Tuple):
        return tuple(_member(part, evaluate) for part in node)
    return evaluate(node, {})


def _same(left: Member, right: Member) -> bool:
    if isinstance(left, Ball) and isinstance(right, Ball):
        return not difference(left, right).value
    if isinstance(left, Ball) or isinstance(right, Ball):
        return False
    return len(left) == len(right) and all(map(_same, left, right))


def _is_finite(member: Member) -> bool:
    return isinstance(member, Ball) and bool(mpmath.isfinite(member.value))


def _interval(low: Ball, high: Ball, left_open: bool, right_open: bool) -> Members:
    if low.value.imag or high.value.imag:
        raise Undefined

    def has(member: Member) -> bool:
        if not isinstance(member, Ball) or member.value.imag or not _is_finite(member):
            return False
        above, below = difference(member, low).value, difference(high, member).value
        past_start = above > 0 if left_open else above >= 0
        short_of_end = below > 0 if right_open else below >= 0
        return bool(past_start and short_of_end)

    return Members(has, ends=(low, high))


def _on_lattice(
    lattice: Lattice, has_index: Callable[[Ball], bool], points: tuple[Member, ...]
) -> Members:
    def has(member: Member) -> bool:
        if not isinstance(member, Ball) or not _is_finite(member):
            return False
        index = lattice.index_of(member)
        if index.error > 0.01:
            raise Undefined
        nearest = Ball(mpmath.nint(index.value.real), ZERO)
        return _same(index, nearest) and has_index(nearest)

    return Members(has, points, lattices=(lattice,))


def _range(start: Ball, stop: Ball, step: Ball) -> Members:
    lattice = Lattice(start if _is_finite(start) else stop, step)
    if not _is_finite(lattice.origin):
        lattice = Lattice(ball(0), step)
    rising = step.value > 0
    span = _interval(start, stop, False, True) if rising else _interval(stop, start, True, False)
    return _on_lattice(lattice, lambda index: span.has(lattice.at(index)), span.ends)


def _image(node: Any, evaluate: Evaluate) -> Members:
    """Such as all 2*n*pi + pi/2. Only a linear map of whole numbers is understood."""
    mapping, base = node.args[0], members(node.args[1], evaluate)
    variable = mapping.signature[0]
    whole = node.args[1] in (S.Integers, S.Naturals, S.Naturals0)
    if len(node.args) > 2 or not whole or not _is_linear(mapping.expr, variable.name):
        raise GaveUp
    origin, second = (evaluate(mapping.expr, {variable: ball(index)}) for index in (0, 1))
    lattice = Lattice(origin, difference(second, origin))
    if not lattice.step.value:
        raise Undefined
    return _on_lattice(lattice, base.has, (origin,))


def _is_linear(formula: Any, name: str) -> bool:
    moving = [part for part in formula.args if name in coordinates(part)]
    if formula.is_Add or (formula.is_Mul and len(moving) == 1):
        return all(_is_linear(part, name) for part in moving)
    return not moving


def _between(marks: Sequence[Ball]) -> Iterator[Ball]:
    """A number in each gap between the real marks and beyond them, and on no likely lattice."""
    real = sorted(mark for mark in marks if not mark.value.imag)
    below, above = Ball(2 * real[0].value - 1, ZERO), Ball(2 * real[-1].value + 1, ZERO)
    for low, high in pairwise([below, *real, above]):
        if high.value - low.value > 4 * (low.error + high.error):
            yield Ball(low.value + (high.value - low.value) * mpmath.mp.euler, ZERO)


def _near(lattice: Lattice, mark: Ball) -> Iterator[Ball]:
    middle = mpmath.nint(lattice.index_of(mark).value.real)
    for offset in sorted(range(-NEIGHBOURS, NEIGHBOURS + 1), key=abs):
        yield lattice.at(Ball(middle + offset, ZERO))
