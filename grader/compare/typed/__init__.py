"""Maths that was typed, as LaTeX or as plain text. It is read by our own grammar, and never run."""

import operator
import re
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import sympy

from grader.compare.typed.layout import label_length, lines_of, one_line, steps_of
from grader.compare.typed.parser import Parser
from grader.compare.typed.pieces import RELATIONS, Piece
from grader.compare.typed.tokens import Unreadable
from grader.compare.typed.vocabulary import Vocabulary

__all__ = ["Unreadable", "Vocabulary", "lines_of", "steps_of"]

T = TypeVar("T")


class Text(str):
    """What a student's function returned. It may use the names of that function's parameters."""

    names: Mapping[str, Any]

    @classmethod
    def with_names(cls, text: str, names: Mapping[str, Any]) -> "Text":
        made = cls(text)
        made.names = names
        return made

    def _sympy_(self) -> Any:
        """sympy would run a string that it is given."""
        return formula(
            self, Vocabulary(sympy.Tuple(), self.names, has_chance=True), is_statement=False
        )


class Written(NamedTuple):
    """One line, as its writer gave it and as it was read."""

    text: str
    latex: str
    sides: tuple[Any, ...]  # one formula, or those of a chain such as `a = b <= c`
    signs: tuple[str, ...] = ()  # the relation before each. Before the first there may be none


# Every line that has been read since the judge cleared this, for a report to show.
READ: deque[Written] = deque(maxlen=200)


def was_typed(answer: Any) -> bool:
    """It is text, or a formula into which text has been turned during this check."""
    read = (side for line in READ for side in line.sides)
    items = (one for side in read for one in (side if isinstance(side, tuple) else [side]))
    return isinstance(answer, str) or any(one is answer for one in items)


def arguments_of(answer: Any) -> list[Any]:
    """The formulas with which the call that gave this text was made."""
    given = answer.names.values() if isinstance(answer, Text) else ()
    return [one for one in given if isinstance(one, sympy.Basic)]


def formula(
    text: str,
    vocabulary: Vocabulary,
    *,
    is_statement: bool,
    are_equal: Callable[[Any, Any], object] = operator.eq,
) -> Any:
    """One formula, or a tuple of them. Raises Unreadable.

    In `Var(X) = np - np² = np(1 - p)` it is the last side, if `are_equal` says so of the others.
    """
    text = one_line(text)
    parser = Parser(text, vocabulary)

    def item() -> Piece:
        if is_statement:
            return _guarded(parser, parser.statement)
        start = parser.peek()
        sides, signs = _guarded(parser, parser.chain)
        last = sides[-1].formula
        if {*signs} - {"="} or not all(are_equal(one.formula, last) for one in sides[:-1]):
            parser.refuse("These are not seen to be equal. Give just one formula.", start)
        return sides[-1]

    parser.index = 0 if is_statement else label_length(parser.tokens)
    is_bracketed = parser.at("(", "[") and _is_list(parser)
    closing = {"(": ")", "[": "]"}[parser.take().text] if is_bracketed else ""
    items = [item()]
    while parser.skip(","):
        if not is_statement and label_length(parser.tokens[parser.index :]):
            parser.refuse("Give just what is asked for, in the question's order and without names.")
        items.append(item())
    if closing:
        parser.expect(closing)
    _require_end(parser)
    if len(items) > 1 and ", " in text and (grouped := re.search(r"\d,\d{3}(?!\d)", text)):
        raise Unreadable("This comma may part thousands. Leave it out.", text, grouped.start())
    read = items[0].formula if len(items) == 1 else tuple(item.formula for item in items)
    READ.append(Written(text, r",\; ".join(item.latex for item in items), (read,)))
    return read


def step(text: str, vocabulary: Vocabulary, *, is_statement: bool) -> Written:
    """A line of working. In a chain of expressions it may begin with `=` or `<=`."""
    parser = Parser(text, vocabulary)
    parser.skip("so")
    if is_statement and not parser.at("="):
        piece = _guarded(parser, parser.statement)
        written = Written(text, piece.latex, (piece.formula,), ("",))
    else:
        first = parser.take().text if parser.at(*RELATIONS) else ""
        sides, signs = _guarded(parser, parser.chain)
        shown = (
            f"{RELATIONS.get(sign, '')} {side.latex}"
            for sign, side in zip((first, *signs), sides, strict=True)
        )
        written = Written(
            text, " ".join(shown).strip(), tuple(side.formula for side in sides), (first, *signs)
        )
    parser.skip(",")
    _require_end(parser)
    READ.append(written)
    return written


def _guarded(parser: Parser, read: Callable[[], T]) -> T:
    try:
        return read()
    except Unreadable:
        raise
    except (ArithmeticError, TypeError, ValueError, AttributeError, RecursionError):
        parser.refuse("This is no formula.")  # sympy will not build it, as with `oo < 1/0`


def _require_end(parser: Parser) -> None:
    parser.skip(".")
    if parser.peek().kind != "end":
        parser.refuse("This does not go with what is before it. Is a bracket missing?")


def _is_list(parser: Parser) -> bool:
    """Whether the first bracket holds a comma of its own."""
    depth = 0
    for token in parser.tokens[parser.index :]:
        depth += (token.text in "([{" and token.kind == "sign") - (
            token.text in ")]}" and token.kind == "sign"
        )
        if depth == 0 or (depth == 1 and token.text == ","):
            return depth == 1
    return False
