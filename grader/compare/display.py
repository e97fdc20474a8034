"""Values as a student should read them: short, and safe whatever the value."""

import re
from datetime import date, time, timedelta
from fractions import Fraction
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np
import sympy

from grader.text import counted
from grader.wire.tables import is_table
from grader.wire.values import Handle

MAX_ITEMS = 20
MAX_LENGTH = 500


def show(value: Any, digits: int = 6) -> str:
    text = _show(value, digits, depth=0)
    if isinstance(value, np.ndarray) and "..." in shorten(text):
        return f"{shorten(text)} of shape {value.shape}"
    return shorten(text)


def shorten(text: str, length: int = MAX_LENGTH) -> str:
    return text if len(text) <= length else text[:length] + " ..."


def _show(value: Any, digits: int, depth: int) -> str:
    def listing(items: Any, brackets: str) -> str:
        whole = len(items) <= MAX_ITEMS and getattr(items, "size", 0) <= 2 * MAX_ITEMS
        most = (
            0 if depth > 3 else MAX_ITEMS if whole else 5 if getattr(items, "ndim", 1) == 1 else 2
        )
        shown = [_show(item, digits, depth + 1) for item in items[:most]]
        return _joined(shown, len(items), brackets)

    match value:
        case float() | np.floating():
            return f"{value:.{digits}g}"
        case complex() | np.complexfloating():
            return f"{value:.{digits}g}"
        case np.datetime64() | np.timedelta64() | date() | time() | timedelta():
            return str(value)
        case _ if is_table(value):
            return _table(value, digits, depth)
        case PurePath():
            return f"Path({value.name!r})"
        case _ if value is np.ma.masked:
            return "--"
        case np.generic() | np.ndarray(ndim=0):
            return _show(value.item(), digits, depth + 1) if depth < 8 else "..."
        case list() | np.ndarray():
            return listing(value, "[]")
        case tuple():
            return listing(value, "()")
        case set() | frozenset():
            return listing(sorted(value, key=show), "{}") if value else "set()"
        case dict():
            pairs = list(value.items())[: MAX_ITEMS if depth < 3 else 0]
            shown = [": ".join(_show(part, digits, depth + 1) for part in pair) for pair in pairs]
            return _joined(shown, len(value), "{}")
        case int() | Fraction() if max(abs(value.numerator), value.denominator) > 10**60:
            return f"about {sympy.N(sympy.Rational(value.numerator, value.denominator), digits)}"
        case Fraction():
            return str(value)
        case sympy.MatrixBase() | sympy.NDimArray():
            return _show(value.tolist(), digits, depth)
        case sympy.Basic():
            return typeset(value)[0]
        case np.random.Generator():
            return "<random generator>"
        case str() | bytes():
            return repr(value[:MAX_LENGTH])
    return repr(value)


def _table(value: Any, digits: int, depth: int) -> str:
    rows = counted(len(value), "row")
    if value.ndim == 2:
        return f"<DataFrame of {rows}, with {_show(list(value.columns), digits, depth + 1)}>"
    if len(value) <= 8 and value.index.is_unique:
        return f"Series({_show(dict(value.items()), digits, depth + 1)})"
    return f"<Series of {rows}>"


def _joined(shown: list[str], count: int, brackets: str) -> str:
    if count > len(shown):
        shown = [*shown, "..."]
    return brackets[0] + ", ".join(shown) + brackets[1]


@lru_cache(maxsize=256)
def typeset(formula: Any) -> tuple[str, str]:
    """A formula as text and as LaTeX. The LaTeX is empty where text is the safer way to show it."""
    try:
        # To sort the terms of a sum, sympy would work out each that has no symbols.
        order = "none" if formula.has(sympy.Sum, sympy.Product, sympy.Integral) else None
        text = sympy.sstr(formula, full_prec=False, order=order)
        plain_names = all(
            re.fullmatch(r"\w+", symbol.name) for symbol in formula.atoms(sympy.Symbol)
        )
        latex = (
            sympy.latex(formula, order=order, mul_symbol=_times(formula))
            if plain_names and len(text) <= MAX_LENGTH
            else ""
        )
    except Exception:  # sympy's printers assume an evaluated tree of printable size
        return "<a formula that cannot be printed>", ""
    return shorten(text), latex


def _times(formula: Any) -> str | None:
    """Names that are words would run together without a sign between them."""
    names = (sympy.latex(symbol).partition("_")[0] for symbol in formula.atoms(sympy.Symbol))
    return "dot" if any(len(name) > 1 and name.isalpha() for name in names) else None


def kind_of(value: Any) -> str:
    match value:
        case None:
            return "None"
        case str():
            return "text"
        case np.ndarray() if value.ndim:
            return f"an array of shape {value.shape}"
        case list() | tuple() | set() | frozenset() | dict():
            return f"a {type(value).__name__} of {counted(len(value), 'item')}"
        case sympy.Basic() if value.free_symbols:
            return "a formula in " + shorten(", ".join(sorted(map(str, value.free_symbols))), 80)
        case _ if is_table(value):
            return f"a {type(value).__name__} of shape {value.shape}"
        case Handle():
            return f"an object of type {value!r}"
        case complex() | sympy.Expr(is_extended_real=False):
            return "a complex number"
    return f"the single value {show(value)}"
