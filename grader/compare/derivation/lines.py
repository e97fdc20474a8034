"""The lines of a working, whether they were typed or made with sympy."""

from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean, BooleanAtom

from grader.compare import typed
from grader.compare.display import kind_of
from grader.compare.failure import Failure, Undecided, wrong_kind
from grader.compare.formula.names import is_statement
from grader.compare.formula.reading import as_formula
from grader.compare.numbers import ANSWER
from grader.compare.plain import plain
from grader.compare.setting import Setting
from grader.compare.worlds import forms

MAX_LINES = 40


class Line(NamedTuple):
    sides: tuple[Any, ...]  # one formula, or those of a chain such as `a = b <= c`
    signs: tuple[str, ...]  # the relation before each. Before the first there may be none


def read(working: Any, start: Any, setting: Setting) -> tuple[tuple[Any, ...], list[Line], Setting]:
    """The lines to show, the lines in plain form, and a setting that knows all their names."""
    __tracebackhide__ = True
    items = _items(working, is_statement(start))
    if len(items) > MAX_LINES:
        raise Failure(f"It has {len(items)} lines. Keep to {MAX_LINES}.", actual=working)
    shown, lines = [], []
    for number, (given, whole) in enumerate(items, 1):
        if isinstance(given, str):
            try:
                line = typed.step(
                    given, setting.vocabulary(whole), is_statement=is_statement(start)
                )
            except typed.Unreadable as error:
                error.args = (f"Line {number}: {error}",)
                raise
            lines.append(Line(line.sides, line.signs))
        else:
            line = _formula(number, given)
            lines.append(_taken_apart(line, start))
        _require_kind(number, lines[-1], start, is_typed=isinstance(given, str))
        shown.append(line)
    arguments = [one for _, whole in items for one in typed.arguments_of(whole)]
    setting = setting.with_names_of([side for line in lines for side in line.sides], arguments)
    in_plain_form = [Line(tuple(map(setting.plain, sides)), signs) for sides, signs in lines]
    return tuple(shown), in_plain_form, setting


def _items(working: Any, are_statements: bool) -> list[tuple[Any, Any]]:
    """Each line, with the whole text that it is from."""
    __tracebackhide__ = True
    listed = working if isinstance(working, list | tuple) else plain(working)
    listed = [working] if isinstance(working, str) else listed
    items: list[tuple[Any, Any]] = []
    for one in listed if isinstance(listed, list | tuple) else ():
        steps = (
            typed.steps_of(one, are_statements=are_statements) if isinstance(one, str) else [one]
        )
        items += [(line, one) for line in steps]
    if not items:
        raise wrong_kind(ANSWER, working, "text, or a list with one formula for each line")
    return items


def _formula(number: int, given: Any) -> Any:
    __tracebackhide__ = True
    line = as_formula(given)
    if isinstance(given, bool | np.bool_):
        raise Failure(f"Line {number} is just {given}. Write `sympy.Eq(a, b)`, and not `a == b`.")
    if line is None or isinstance(line, sympy.Set):
        raise Failure(f"Line {number} is {kind_of(given)}, where a sympy formula is needed.")
    is_listed = isinstance(line, sympy.MatrixBase) or line.has(sympy.Lambda)
    moments = filter(forms.is_moment, sympy.preorder_traversal(line))
    is_of_event = any(is_statement(one.args[0]) != (one.name == "P") for one in moments)
    if not isinstance(line, sympy.Expr | Boolean) or is_listed or is_of_event:
        raise Failure(f"Line {number} must be one expression, equation or inequality.")
    return line


def _taken_apart(line: Any, start: Any) -> Line:
    if is_statement(start) or not line.is_Relational:
        return Line((line,), ("",))
    return Line(line.args, ("", line.rel_op.replace("==", "=")))


def _require_kind(number: int, line: Line, start: Any, *, is_typed: bool) -> None:
    __tracebackhide__ = True
    statements = [side for side in line.sides if is_statement(side)]
    if is_statement(start) and not statements and not line.signs[0]:
        # It may be the derivative, worked out on a line of its own.
        refusal = Undecided if start.has(sympy.Derivative) else Failure
        raise refusal(f"Line {number} must be an equation or an inequality, as the start is.")
    if not is_statement(start) and not all(isinstance(one, BooleanAtom) for one in statements):
        refusal = Undecided if is_typed else Failure  # it may be a remark in brackets
        raise refusal(f"Line {number} must be an expression that equals the one before.")
