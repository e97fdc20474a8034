"""Whether two formulas have the same value wherever both are defined.

They are evaluated at chosen points, to many digits. One real difference refutes; agreement at every
point, enough of them in general position, confirms; anything else is undecided.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

import mpmath
import sympy
from msgspec import Struct
from msgspec.structs import replace
from sympy.logic.boolalg import Boolean

from grader.compare.formula import probes
from grader.compare.formula.domain import from_assumptions, from_set
from grader.compare.formula.evaluate import (
    BITS,
    SPARE_BITS,
    Ball,
    Evaluator,
    GaveUp,
    NoBranch,
    NotReal,
    Point,
    Undefined,
    difference,
)
from grader.compare.formula.probes import Domains, Values, exact

MAX_NODES = 20_000
WANTED, NEEDED, TRIED = 16, 3, 300  # generic points
RESOLUTION = 1e-9  # agreement to fewer digits than this is no evidence


class Verdict(Struct, frozen=True):
    equal: bool | None
    point: tuple[tuple[str, str], ...] = ()  # a counterexample, as it should be read
    got: str = ""
    expected: str = ""
    gap: bool = False  # the point is no counterexample, but there only the reference is real


def equivalent(
    answer: Any, reference: Any, domain: Mapping[str, Any] | None = None, *, ties: bool = True
) -> bool | None:
    """True, False, or None for undecided.

    `domain` maps a symbol's name to a sympy set. Without an entry, the assumptions of the
    reference's symbol hold, and else the reals. With `ties=False`, points exactly on the boundary
    of an inequality do not count.
    """
    return compare(answer, reference, domain, ties=ties).equal


def compare(
    answer: Any, reference: Any, domain: Mapping[str, Any] | None = None, *, ties: bool = True
) -> Verdict:
    sides = [sympy.sympify(side, strict=True) for side in (answer, reference)]
    sets = frozenset((str(name), allowed) for name, allowed in (domain or {}).items())
    try:
        if any(
            next(islice(sympy.preorder_traversal(s), MAX_NODES, None), None) is not None
            for s in sides
        ):
            return Verdict(None)
        with mpmath.workprec(BITS + SPARE_BITS):
            return _compare(*sides, sets, ties)
    except (GaveUp, RecursionError):
        return Verdict(None)


@lru_cache(maxsize=1024, typed=True)
def _compare(answer: Any, reference: Any, sets: frozenset[tuple[str, Any]], ties: bool) -> Verdict:
    if answer == reference and not answer.has(sympy.nan, sympy.zoo):
        return Verdict(True)
    if _is_statement(answer) != _is_statement(reference):
        return Verdict(False)
    allowed, domains = dict(sets), {}
    for side in (reference, answer):
        free = side.free_symbols
        for symbol in (node for node in sympy.preorder_traversal(side) if node in free):
            if symbol.name in allowed:
                domains[symbol.name] = from_set(allowed[symbol.name])
            elif symbol.name not in domains:
                assumed = from_assumptions(symbol) if side is reference else from_set(sympy.Reals)
                domains[symbol.name] = assumed
    if not all(domain.round and domain.generic for domain in domains.values()):
        return Verdict(None)
    return _Trial(answer, reference, domains, ties).verdict()


class _Trial:
    def __init__(self, answer: Any, reference: Any, domains: Domains, ties: bool) -> None:
        self.sides, self.domains, self.ties = (answer, reference), domains, ties
        self.evaluator = Evaluator()
        self.support = 0
        self.ever_true = False
        self.gap = Verdict(None)

    def verdict(self) -> Verdict:
        easy = [self._try(values, True) for values in probes.round_points(self.domains)]
        if refuting := [found for found in easy if found]:
            return min(refuting, key=lambda found: len(f"{found.point}{found.got}{found.expected}"))
        if self.domains:
            self.support = 0  # round numbers agree by coincidence too often
            for values, generic in self._points():
                if found := self._try(values, generic):
                    return found
        # Two equations that were never seen to hold may have solutions that no line met.
        unseen = len(self.domains) > 1 and self.sides[1].is_Equality and not self.ever_true
        return replace(self.gap, equal=True if self.support >= NEEDED and not unseen else None)

    def _points(self) -> Iterator[tuple[Values | Point, bool]]:
        for values in probes.generic_points(self.domains, TRIED):
            if self.support < WANTED:
                yield values, True
        discrete = all(domain.discrete for domain in self.domains.values())
        yield from ((values, discrete) for values in probes.special_points(self.domains))
        found = dict.fromkeys(switch for side in self.sides for switch in probes.switches(side))
        yield from probes.switch_points(list(found), self.domains, self.evaluator)

    def _try(self, values: Mapping[str, Any], generic: bool) -> Verdict | None:
        """A refutation, if the point is one. A difference must outlast a rise in precision."""
        for bits in (BITS, 8 * BITS):
            with mpmath.workprec(bits + SPARE_BITS):
                point = (
                    values
                    if any(isinstance(v, Ball) for v in values.values())
                    else exact(dict(values))
                )
                try:
                    got, right = self._values(point, generic)
                except Undefined:
                    return None
                if _same(got, right):
                    self.ever_true |= right is True
                    if (sharp := _sharp(got, right)) or not generic:
                        self.support += generic and sharp
                        return None
                elif bits > BITS:
                    return _refutation(point, got, right)
            self.evaluator.budget -= 200
        return None

    def _values(self, point: Point, generic: bool) -> tuple[Any, Any]:
        answer, reference = self.sides
        right = self.evaluator.at(reference, point)
        tied = self.evaluator.tied
        try:
            got = self.evaluator.at(answer, point)
            if _is_real(got) != _is_real(right):
                raise NotReal
        except NoBranch:  # an answer that leaves a whole case out is no answer to it
            if not generic or self.evaluator.tied:
                raise
            got = None
        except NotReal:
            if generic and _is_real(right) and not self.gap.gap:
                self.gap = replace(_refutation(point, None, right), gap=True)
            raise
        if (tied or self.evaluator.tied) and not self.ties:
            raise Undefined
        return got, right


def _is_statement(formula: Any) -> bool:
    if isinstance(formula, sympy.Piecewise):
        return _is_statement(formula.args[0].args[0])
    return isinstance(formula, Boolean) and not formula.is_Symbol


def _is_real(value: Any) -> bool:
    return not (isinstance(value, Ball) and value.value.imag)


def _same(got: Any, right: Any) -> bool:
    if isinstance(got, Ball) and isinstance(right, Ball):
        return not difference(got, right).value
    return got is right


def _sharp(got: Any, right: Any) -> bool:
    if not isinstance(got, Ball):
        return True
    size = max(abs(got.value), abs(right.value)) or 1
    return bool(got.error + right.error <= RESOLUTION * size)


def _refutation(point: Point, got: Any, right: Any) -> Verdict:
    digits = next((n for n in (6, 12, 18) if _text(got, n) != _text(right, n)), 40)
    where = tuple((name, _coordinate(value.value)) for name, value in point.items())
    return Verdict(False, where, _text(got, digits), _text(right, digits))


def _text(value: Any, digits: int) -> str:
    if not isinstance(value, Ball):
        return {True: "true", False: "false", None: "no real value"}[value]
    return (
        str(mpmath.nstr(value.value, digits))
        .replace(".0e", "e")
        .removesuffix(".0")
        .replace("inf", "infinity")
    )


def _coordinate(value: Any) -> str:
    """Exactly, where a short decimal or a simple fraction can."""
    decimal = _text(Ball(value, 0), 40)
    if len(decimal) > 10 and abs(value) < 1e6:
        fraction = sympy.Rational(float(value)).limit_denominator(10**4)
        if abs(mpmath.mpf(fraction.p) / fraction.q - value) < 1e-50:
            return str(fraction)
    return decimal if len(decimal) < 36 else _text(Ball(value, 0), 12)
