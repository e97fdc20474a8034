"""A formula's value at a point, with a bound on its error.

The tree is walked here and never handed to `subs`, `doit` or `simplify`, so the work is bounded
whatever a student returns.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy
from mpmath import mp

from grader.compare.formula import calculus, functions, sets, unknowns
from grader.compare.formula.ball import (
    ZERO,
    Ball,
    GaveUp,
    NoCase,
    NotReal,
    OutOfRange,
    Point,
    Pole,
    Undefined,
    ball,
    constant,
    difference,
    negated,
    product,
    quotient,
    total,
)
from grader.compare.formula.names import (
    CALCULUS,
    UNKNOWN,
    VARIABLE,
    coordinates,
    settings_of,
    unknown_arguments,
    unknown_name,
)

BUDGET = 400_000  # steps for one comparison: a few seconds
SATURATED = 12  # past this, tanh and erf have lost their distance from 1
_GAMMAS = (sympy.gamma, sympy.factorial)
_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LOGIC: dict[str, Callable[[list[bool]], bool]] = {
    "And": all,
    "Or": any,
    "Not": lambda parts: not parts[0],
    "Xor": lambda parts: sum(parts) % 2 == 1,
    "Implies": lambda parts: parts[1] or not parts[0],
    "Equivalent": lambda parts: len(set(parts)) == 1,
    "ITE": lambda parts: parts[1] if parts[0] else parts[2],
}


class Evaluator:
    """Serves one comparison, and keeps its budget."""

    def __init__(self) -> None:
        self.budget = BUDGET
        self.always_complex = False  # otherwise only a formula that holds I may leave the reals
        self.fading = False  # whether unknown functions die away at infinity
        self.choices: Mapping[str, Sequence[Fraction]] = {}  # for unknowns of discrete range
        self.tied = False  # whether the last formula stood on the boundary of an inequality
        self.computed_cases: set[Any] = set()  # the Piecewise cases that have ever had a value
        self._point: Point = {}
        self._bound: calculus.Bindings = {}
        self._complex = False
        self._blurred = False  # something was lost in the error, so a tie may not be one
        self._known: dict[Any, Ball] = {}

    def at(self, formula: Any, point: Point) -> Any:
        """A Ball, a bool or a set's Members. Raises Undefined."""
        self._point, self._bound = point, {}
        self._complex = self.always_complex or is_complex(formula)
        self.tied = self._blurred = False
        try:
            return self._walk(formula)
        except Undefined:
            raise
        except (ArithmeticError, ValueError, TypeError) as error:  # such as a complex `<`
            raise Undefined from error

    def spend(self, steps: int) -> None:
        self.budget -= steps
        if self.budget < 0:
            raise GaveUp

    def _walk(self, node: Any) -> Any:
        self.spend(1)
        kind = _kind(node.__class__)
        match kind:
            case "variable":
                return self._variable(node)
            case "unknown":
                return self._unknown(node)
            case "calculus":
                return self._calculus(node)
            case "set":
                return self._set(node)
            case "Piecewise":
                return self._piecewise(node)
            case "Contains":
                return self._set(node.args[1]).has(self._number(node.args[0], {}))
        if not node.args:
            return constant(node, mp.prec)
        if kind in _LOGIC:
            return _LOGIC[kind]([self._truth(part) for part in node.args])
        parts = self._arguments(node)
        if node.is_Relational:
            gap = self._sign(difference(*parts), ordered=node.rel_op not in ("==", "!="))
            return bool(_RELATIONS[node.rel_op](gap, 0))
        try:
            return self._apply(kind, parts)
        except NotReal as error:
            error.part = node
            raise
        except Pole as error:
            if self._blurred:  # what seems to be zero may only be too small to see
                raise Undefined from error
            raise

    def _arguments(self, node: Any) -> list[Ball]:
        try:
            parts = [self._walk(part) for part in node.args]
        except Pole as error:
            if node.is_Pow and isinstance(node.base, _GAMMAS):  # 1/(-1)! is commonly read as 0
                raise Undefined from error
            raise
        if not all(isinstance(part, Ball) for part in parts):
            raise Undefined
        return parts

    def _variable(self, node: Any) -> Ball:
        if self._bound and node in self._bound:
            return self._bound[node]
        if node.name not in self._point:  # a part was taken out of the sum that binds this
            raise Undefined
        return self._point[node.name]

    def _unknown(self, node: Any) -> Ball:
        if node in self._bound:
            return self._bound[node]
        self.spend(12)
        name = unknown_name(node)
        arguments = [self._number(part, {}) for part in unknown_arguments(node)]
        settings = [self._point[setting] for setting in settings_of(name)]
        value = unknowns.stand_in(name, settings, arguments, self.choices.get(name, ()))
        return product([value, unknowns.fading(arguments)]) if self.fading else value

    def _calculus(self, node: Any) -> Ball:
        """Remembered, since many points differ only in symbols that this part does not hold."""
        free = coordinates(node)
        inputs = [self._bound.get(part) or self._point.get(name) for name, part in free.items()]
        key = (node, mp.prec, self._complex, *inputs)
        if key not in self._known:
            try:
                self._known[key] = calculus.value(node, self._term)
            except OutOfRange as error:
                error.part = node
                raise
        return self._known[key]

    def _set(self, node: Any) -> sets.Members:
        members = sets.members(node, self._number)
        if self._blurred:  # two of its numbers may only seem to be equal
            raise Undefined
        return members

    def _piecewise(self, node: Any) -> Any:
        for case in node.args:
            value, condition = case.args
            if not self._truth(condition):
                continue
            try:
                result = self._walk(value)
            except Undefined as error:
                error.case = error.case or case
                if isinstance(error, NotReal):
                    error.conditions += tuple(other.args[1] for other in node.args)
                raise
            self.computed_cases.add(case)
            return result
        raise NoCase

    def _term(self, node: Any, bindings: calculus.Bindings) -> Ball:
        """One of the many values that a sum or an integral is made of. Its ties are its own."""
        flags = self.tied, self._blurred
        self.spend(2)
        try:
            return self._number(node, bindings)
        finally:
            self.tied, self._blurred = flags

    def _number(self, node: Any, bindings: calculus.Bindings) -> Ball:
        outer = self._bound
        self._bound = {**outer, **bindings}
        try:
            value = self._walk(node)
        finally:
            self._bound = outer
        if not isinstance(value, Ball):
            raise GaveUp
        return value

    def _truth(self, node: Any) -> bool:
        if not isinstance(truth := self._walk(node), bool):
            raise Undefined
        return truth

    def _apply(self, head: str, parts: list[Ball]) -> Ball:
        match head:
            case "Add" | "UnevaluatedExpr":
                return self._add(parts)
            case "Mul":
                return product(parts)
            case "Min" | "Max":
                best = (min if head == "Min" else max)(parts)
                tied = [part for part in parts if not difference(part, best).value]
                return max(tied, key=lambda part: part.error)
            case "sign" if parts[0].value.imag:
                return quotient(parts[0], Ball(abs(parts[0].value), parts[0].error))
            case "sign":
                return ball(self._sign(parts[0]))
            case "Heaviside":
                sign = self._sign(parts[0])
                return parts[1] if sign == 0 else ball(int(sign > 0))
            case "KroneckerDelta":
                return ball(int(not self._sign(difference(*parts[:2]), ordered=False)))
            case "floor":
                return self._floor(parts[0])
            case "ceiling":
                return negated(self._floor(negated(parts[0])))
            case "frac":
                return difference(parts[0], self._floor(parts[0]))
            case "Mod":
                times = self._floor(quotient(*parts))
                return self._add([parts[0], negated(product([times, parts[1]]))])
        if head in ("tanh", "coth", "erf", "erfc") and abs(parts[0].value) > SATURATED:
            self._blurred = True
        self.spend(functions.cost(head))
        return functions.apply(head, parts, real_only=not self._complex)

    def _add(self, parts: Sequence[Ball]) -> Ball:
        whole = total(parts)
        if any(part.value and abs(part.value) <= whole.error for part in parts):
            self._blurred = True
        return whole

    def _sign(self, gap: Ball, *, ordered: bool = True) -> int:
        if gap.value:
            return 1 if not ordered or gap.value > 0 else -1
        if self._blurred:
            raise Undefined
        self.tied |= ordered
        return 0

    def _floor(self, part: Ball) -> Ball:
        if part.error > 0.01:
            raise Undefined
        nearest = Ball(mpmath.nint(part.value), ZERO)
        return Ball(nearest.value - (self._sign(difference(part, nearest)) < 0), ZERO)


@lru_cache(maxsize=256)
def is_complex(formula: Any) -> bool:
    return bool(formula.has(sympy.I))


@lru_cache(maxsize=512)
def _kind(head: type) -> str:
    """Unknown functions come first, since one may bear the name of a known one."""
    kinds = {"unknown": UNKNOWN, "variable": VARIABLE, "calculus": CALCULUS, "set": sympy.Set}
    return next((kind for kind, bases in kinds.items() if issubclass(head, bases)), head.__name__)
