"""The named functions that a formula may use, each with a bound on its error and on its cost."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
from mpmath import mp, mpc, mpf
from mpmath.libmp import NoConvergence

from grader.compare.formula.ball import (
    BITS,
    SPARE_BITS,
    ZERO,
    Ball,
    GaveUp,
    NotReal,
    Pole,
    Undefined,
    rounded,
)

MAX_ARGUMENT_BITS = 128
# Special functions are slow at many digits and at large arguments, so both are limited.
SPECIAL_BITS, MAX_SPECIAL_BITS = 100, 400
MAX_SPECIAL_ARGUMENT, MAX_ORDER = 2000, 64


def _whole(number: Any, least: int) -> int:
    """For an argument at whose other values sympy and mpmath may disagree."""
    if not mpmath.isint(number) or number < least:
        raise Undefined
    return int(number)


def _quick_order(order: Any) -> Any:
    """At a fractional order far below zero, mpmath takes seconds for one value."""
    if order.real < -4 and not mpmath.isint(order):
        raise Undefined
    return order


def _binomial(n: Any, k: Any) -> Any:
    if mpmath.isint(n) and n < 0:  # here the conventions disagree
        raise Undefined
    return mpmath.binomial(n, k)


def _zeta(s: Any, start: Any = 1) -> Any:
    if start.real <= 0:  # here the conventions disagree
        raise Undefined
    return mpmath.zeta(s if start == 1 else _quick_order(s), start)


def _harmonic(n: Any, power: Any = 1) -> Any:
    if power == 1:
        return mpmath.harmonic(n)
    with mpmath.extraprec(mp.prec):  # the two terms may nearly cancel
        return _zeta(power) - _zeta(power, n + 1)


def _erfcinv(x: Any) -> Any:
    with mpmath.extraprec(mp.prec):
        return mpmath.erfinv(1 - x)


def _spherical(bessel: Callable[..., Any]) -> Callable[..., Any]:
    def function(order: Any, x: Any) -> Any:
        return mpmath.sqrt(mp.pi / 2) / mpmath.sqrt(x) * bessel(order + mpf(0.5), x)

    return function


def _same_name(names: str) -> dict[str, Callable[..., Any]]:
    return {name: getattr(mpmath, name) for name in names.split()}


_ELEMENTARY: dict[str, Callable[..., Any]] = {
    **_same_name("exp log sin cos tan cot sec csc asin acos atan acot asec acsc atan2 sinc"),
    **_same_name("sinh cosh tanh coth sech csch asinh acosh atanh acoth asech acsch"),
    **_same_name("re im arg factorial gamma loggamma erf erfc erfinv"),
    "Abs": abs,
    "Pow": operator.pow,
    "conjugate": mpmath.conj,
    "beta": lambda a, b=None: mpmath.beta(a, a if b is None else b),
    "binomial": _binomial,
    "RisingFactorial": mpmath.rf,
    "FallingFactorial": mpmath.ff,
    "factorial2": lambda n: mpmath.fac2(_whole(n, -1)),
    "catalan": lambda n: _binomial(2 * n, n) / (n + 1),
    "LambertW": lambda x, branch=0: mpmath.lambertw(x, _whole(branch, -MAX_ORDER)),
}
_SPECIAL: dict[str, Callable[..., Any]] = {
    **_same_name("besselj bessely besseli besselk airyai airybi erfi expint li"),
    **_same_name("fresnels fresnelc legendre hermite betainc digamma"),
    **{name: getattr(mpmath, name.lower()) for name in ("Ei", "Si", "Ci", "Shi", "Chi")},
    "Li": lambda x: mpmath.li(x, offset=True),
    "jn": _spherical(mpmath.besselj),
    "yn": _spherical(mpmath.bessely),
    "zeta": _zeta,
    "polylog": lambda order, x: mpmath.polylog(_quick_order(order), x),
    "dirichlet_eta": mpmath.altzeta,
    "harmonic": _harmonic,
    "trigamma": lambda x: mpmath.psi(1, x),
    "polygamma": lambda order, x: mpmath.psi(_whole(order, 0), x),
    "lowergamma": lambda a, x: mpmath.gammainc(a, 0, x),
    "uppergamma": lambda a, x: mpmath.gammainc(a, x),
    "betainc_regularized": lambda a, b, low, high: mpmath.betainc(a, b, low, high, True),
    "erfcinv": _erfcinv,
    "elliptic_k": mpmath.ellipk,
    "elliptic_e": mpmath.ellipe,
    "chebyshevt": mpmath.chebyt,
    "chebyshevu": mpmath.chebyu,
    "laguerre": lambda n, x: mpmath.laguerre(n, 0, x),
    "fibonacci": lambda n: mpmath.fib(_whole(n, -MAX_SPECIAL_ARGUMENT)),
    "lucas": lambda n: mpmath.fib(_whole(n, -MAX_SPECIAL_ARGUMENT) - 1) + mpmath.fib(n + 1),
    "subfactorial": lambda n: mpmath.gammainc(_whole(n, 0) + 1, -1).real / mp.e,
}
_PERIODIC_POLES = ("tan", "cot", "sec", "csc")
_SATURATING = ("tanh", "coth", "erf", "erfc")
_SLOWEST = ("bessely", "besselk", "yn", "polylog", "expint", "betainc", "betainc_regularized")


def cost(name: str) -> int:
    """In the evaluator's steps, each of which is about one addition."""
    if name in _SLOWEST:
        return 600
    if name in _SPECIAL:
        return 100
    return 2 if name == "Pow" else 10


def apply(name: str, parts: Sequence[Ball], *, real_only: bool) -> Ball:
    if name in _SPECIAL:
        return _special(name, parts, real_only)
    if name not in _ELEMENTARY:
        raise GaveUp
    unbounded = {"Pow": 1, "log": 2, "Abs": 1}.get(name, 0)
    if any(mpmath.mag(part.value) > MAX_ARGUMENT_BITS for part in parts[unbounded:]):
        raise Undefined
    value, error = _measured(_ELEMENTARY[name], parts, real_only)
    if name in _PERIODIC_POLES and error >= abs(value) > 1e12:  # pi/2 is never met exactly
        raise Pole
    # tanh(3000) comes out as 1, and exp(1e-900) too. Neither may pass for exactly that.
    is_saturated = name in _SATURATING and bool(parts[0].value)
    if is_saturated or any(part.error for part in parts):
        error += mpmath.ldexp(abs(value), SPARE_BITS - mp.prec)
    return rounded(value, error)


def _special(name: str, parts: Sequence[Ball], real_only: bool) -> Ball:
    *orders, last = (abs(part.value) for part in parts)
    largest_order = MAX_SPECIAL_ARGUMENT if name == "harmonic" else MAX_ORDER
    if last > MAX_SPECIAL_ARGUMENT or any(order > largest_order for order in orders):
        raise Undefined
    if any(part.value and mpmath.mag(part.value) < -MAX_ARGUMENT_BITS for part in parts):
        raise Undefined
    bits = min(SPECIAL_BITS + mp.prec - BITS - SPARE_BITS, MAX_SPECIAL_BITS)
    doubt = mpmath.ldexp(1, SPARE_BITS // 2 - bits)
    parts = [_blurred(part, doubt) for part in parts]
    try:
        with mpmath.workprec(bits):
            value, error = _measured(_SPECIAL[name], parts, real_only)
    except (NoConvergence, NotImplementedError, RecursionError) as failure:
        raise Undefined from failure
    return rounded(value, error + abs(value) * doubt)


def _blurred(part: Ball, doubt: Any) -> Ball:
    """An argument as it is at fewer digits. A whole number stays exact, as an order must."""
    nearest = mpmath.nint(part.value.real)
    if abs(part.value - nearest) <= part.error <= doubt:
        return Ball(nearest, ZERO)
    return Ball(part.value, part.error + abs(part.value) * doubt)


def _measured(
    function: Callable[..., Any], parts: Sequence[Ball], real_only: bool
) -> tuple[Any, Any]:
    """The value and its error, which is measured by moving each argument to the edge of its own."""
    values = [part.value for part in parts]

    def moved(index: int, step: Any) -> Any:
        return function(*values[:index], values[index] + step, *values[index + 1 :])

    value = _finite(function, values)
    inexact = [(index, part.error) for index, part in enumerate(parts) if part.error]
    if real_only and value.imag:
        edges = (moved(index, side) for index, step in inexact for side in (step, -step))
        # Rounding alone may have pushed an argument out of range, as in asin(1 + 1e-80).
        raise NotReal if all(edge.imag for edge in edges) else Undefined
    error = ZERO
    for index, step in inexact:
        error += 2 * abs(moved(index, step) - value)
        if isinstance(values[index], mpc):
            error += 2 * abs(moved(index, step * 1j) - value)
    return value, error


def _finite(function: Callable[..., Any], values: list[Any]) -> Any:
    try:
        value = mpmath.mpmathify(function(*values))
    except ZeroDivisionError as error:
        raise Pole from error
    except ValueError as error:  # mpmath has one class for poles and for failures of its own
        raise (Pole if "pole" in str(error) else Undefined) from error
    if mpmath.isinf(value):
        raise Pole
    return value
