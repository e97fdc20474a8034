"""A formula's value in a world. The tree is walked here, so the work is bounded."""

from collections.abc import Mapping
from math import comb
from typing import Any

import mpmath
import numpy as np
import sympy
from mpmath import mpf
from sympy.core.function import AppliedUndef

from grader.compare.formula import functions
from grader.compare.formula.ball import ZERO, Ball, GaveUp, NoCase, Pole, Undefined, constant
from grader.compare.worlds import arrays, forms
from grader.compare.worlds.arrays import TINY, AnyIdentity, Array
from grader.compare.worlds.world import World

MAX_WORK = 400_000  # entries that are worked out for one formula in one world
MAX_TERMS, MAX_POWER, MAX_ORDER = 200, 12, 4
STEP_BITS = 90  # of a difference quotient
Bound = Mapping[str, Array]  # the values of indices, and of variables that are being varied

_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_LOGIC: dict[str, Any] = {"And": min, "Or": max, "Not": lambda truth: 1 - truth}
_OWN_FUNCTIONS: dict[str, Any] = {"Min": min, "Max": max, "sign": mpmath.sign, "Abs": abs}
_OWN_FUNCTIONS |= {"floor": mpmath.floor, "ceiling": mpmath.ceil}


def value_of(formula: Any, world: World, bound: Bound | None = None) -> Array:
    """A statement is 1 or 0 in each outcome. Raises Undefined or GaveUp."""
    try:
        return _Walk(world).value(formula, bound or {})
    except Undefined:
        raise
    except ZeroDivisionError:
        raise Pole from None
    except (ValueError, TypeError, IndexError, OverflowError):
        raise GaveUp from None


class _Walk:
    def __init__(self, world: World) -> None:
        self.world, self._work = world, 0

    def value(self, node: Any, bound: Bound) -> Array:
        found = self._value(node, bound)
        self._work += found.size + 10
        if self._work > MAX_WORK:
            raise GaveUp
        return found

    def _value(self, node: Any, bound: Bound) -> Array:
        if isinstance(node, sympy.Symbol | sympy.Idx):
            return self._variable(node.name, bound)
        if isinstance(node, sympy.Indexed):
            return self.world.term(
                node.base.name, tuple(self._whole(one, bound) for one in node.indices)
            )
        if isinstance(node, sympy.Sum | sympy.Product):
            return self._series(node, node.args[1:], bound)
        if isinstance(node, sympy.Derivative):
            return self._derivative(node.args[0], node.args[1:], bound)
        if isinstance(node, sympy.Piecewise):
            return self._piecewise(node, bound)
        if isinstance(node, forms.Identity | forms.OneMatrix):
            return self._filled(node, bound)
        if not node.args:
            found = constant(node, mpmath.mp.prec)
            return arrays.number(int(found) if isinstance(found, bool) else found.value)
        known = self.world.plan.abbreviations
        if isinstance(node, AppliedUndef) and any(one.startswith(f"{node.name}(") for one in known):
            if str(node) not in known:  # the facts say nothing of it at this argument
                raise GaveUp
            return self.value(known[str(node)], bound)
        parts = [self.value(part, bound) for part in node.args]
        if forms.is_moment(node) and self.world.plan.has_chance:
            return self._moment(node.name, parts)
        if node.is_Relational:
            return _truth(node.rel_op, *parts)
        if node.is_Add:
            return arrays.total(parts)
        if node.is_Mul:
            return arrays.product(parts)
        if node.is_Pow:
            return _power(*parts)
        if isinstance(node, forms.MatrixFunction | forms.ScalarFunction):
            return _of_matrices(node, parts)
        if not all(map(arrays.is_number, parts)):
            raise GaveUp
        if isinstance(node, AppliedUndef):
            return self.world.applied(node.name, parts)
        name = type(node).__name__
        own = _LOGIC.get(name) or _OWN_FUNCTIONS.get(name)
        return arrays.entrywise(own or (lambda *values: _function(name, *values)), parts)

    def _variable(self, name: str, bound: Bound) -> Array:
        if name in bound:
            return bound[name]
        definition = self.world.plan.definitions.get(name)
        return self.world.variable(name) if definition is None else self.value(definition, bound)

    def _whole(self, node: Any, bound: Bound) -> int:
        value = self.value(node, bound)
        if value.size > 1 or not mpmath.isint(value.item()):
            raise GaveUp
        return int(value.item())

    def _filled(self, node: Any, bound: Bound) -> Array:
        if forms.ANY_SIZE in node.args:
            return arrays.number(1).view(AnyIdentity)
        sizes = [self._whole(size, bound) for size in node.args]
        if not all(0 < size <= 30 for size in sizes):
            raise Undefined
        entries = np.eye(sizes[0], dtype=int) if len(sizes) == 1 else np.ones(sizes, int)
        return arrays.of_numbers(entries.tolist())[None]

    def _series(self, node: Any, limits: Any, bound: Bound) -> Array:
        if not limits:
            return self.value(node.args[0], bound)
        *inner, (index, low, high) = limits
        first, last = self._whole(low, bound), self._whole(high, bound)
        if not -1 <= last - first <= MAX_TERMS:
            raise GaveUp
        settings = ({**bound, index.name: arrays.number(n)} for n in range(first, last + 1))
        terms = [self._series(node, inner, setting) for setting in settings]
        if isinstance(node, sympy.Sum):
            return arrays.total(terms or [arrays.number(0)])
        return arrays.product(terms or [arrays.number(1)])

    def _derivative(self, formula: Any, variables: Any, bound: Bound) -> Array:
        """With respect to a matrix, that of a number has the matrix's shape."""
        if not variables:
            return self.value(formula, bound)
        *inner, (variable, times) = variables
        if not isinstance(variable, sympy.Symbol):
            raise GaveUp
        centre, order = self._variable(variable.name, bound), self._whole(times, bound)
        if not 0 < order <= (MAX_ORDER if arrays.is_number(centre) else 1):
            raise GaveUp
        step, slopes = mpmath.ldexp(1, -STEP_BITS), []
        with mpmath.extraprec(order * STEP_BITS):
            for direction in np.eye(centre[0].size, dtype=int).reshape(-1, *centre.shape[1:]):
                terms = []
                for k in range(order + 1):
                    moved = centre + direction.astype(object) * (step * (order - 2 * k))
                    height = self._derivative(formula, inner, {**bound, variable.name: moved})
                    terms.append(height * ((-1) ** k * comb(order, k)))
                slopes.append(arrays.total(terms) / (2 * step) ** order)
        if arrays.is_number(centre):
            return slopes[0]
        if not arrays.is_number(slopes[0]):  # books differ on the layout of such a derivative
            raise GaveUp
        return np.concatenate(slopes, axis=1).reshape(-1, *centre.shape[1:])

    def _piecewise(self, node: Any, bound: Bound) -> Array:
        result, left = arrays.number(0), arrays.number(1)
        for case, condition in (pair.args for pair in node.args):
            chosen = left * self.value(condition, bound)
            if arrays.size_of(chosen):
                result, left = result + chosen * self.value(case, bound), left - chosen
        if arrays.size_of(left):
            raise NoCase
        return result

    def _moment(self, name: str, parts: list[Array]) -> Array:
        own, given = parts[: forms.MOMENTS[name]], parts[forms.MOMENTS[name] :]
        if name in ("E", "P"):
            return self.world.mean(own[0], given)
        first, second = (one - self.world.mean(one, given) for one in (own[0], own[-1]))
        return self.world.mean(first @ arrays.transposed(second), given)


def _truth(relation: str, left: Array, right: Array) -> Array:
    gap = np.asarray(arrays.difference(left, right))
    least = TINY * max(1, arrays.size_of(left))
    if not arrays.is_number(gap):
        if relation not in ("==", "!="):
            raise GaveUp
        gap = np.array([[[arrays.size_of(one)]] for one in gap], object)
    signs = _SIGNS[relation]
    return arrays.entrywise(
        lambda one: mpf((0 if abs(one) <= least else mpmath.sign(one)) in signs), [gap]
    )


def _power(base: Array, exponent: Array) -> Array:
    is_whole = exponent.size == 1 and mpmath.isint(exponent.item())
    if not arrays.is_number(base):
        if not is_whole or abs(exponent.item()) > MAX_POWER:
            raise GaveUp
        return arrays.power(base, int(exponent.item()))
    if is_whole and abs(exponent.item()) <= MAX_POWER:
        if exponent.item() < 0 and min(map(abs, base.flat)) < TINY:
            raise Pole
        result = base ** int(exponent.item())
        if mpmath.mag(arrays.size_of(result)) > 10_000:
            raise Undefined
        return result
    if not arrays.is_number(exponent):
        raise GaveUp
    return arrays.entrywise(lambda *values: _function("Pow", *values), [base, exponent])


def _function(name: str, *values: Any) -> Any:
    return functions.apply(name, [Ball(value, ZERO) for value in values], real_only=True).value


def _of_matrices(node: Any, parts: list[Array]) -> Array:
    first = parts[0]
    if isinstance(node, forms.Transpose):
        return arrays.transposed(first)
    if isinstance(first, AnyIdentity):  # its size matters, and was not said
        raise GaveUp
    if isinstance(node, forms.Trace):
        return first.trace(axis1=1, axis2=2).reshape(-1, 1, 1)
    if isinstance(node, forms.Determinant):
        return arrays.determinant(first)
    if isinstance(node, forms.Norm):
        return arrays.entrywise(mpmath.sqrt, [(first * first).sum(axis=(1, 2), keepdims=True)])
    if isinstance(node, forms.MatrixElement):
        return first[:, int(parts[1].item()), int(parts[2].item())].reshape(-1, 1, 1)
    return first * _of_matrices(node, parts[1:]) if parts[1:] else first
