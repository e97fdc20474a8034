"""The one grammar for LaTeX and plain text. It works nothing out, and guesses at no meaning.

From the loosest to the tightest: `or`, `and`, relations, sums, products, powers, atoms.
"""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import sympy

from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import SERIES, is_statement, nodes
from grader.compare.typed import pieces
from grader.compare.typed.cursor import CLOSING, Cursor
from grader.compare.typed.names import Names, is_unapplied
from grader.compare.typed.pieces import FUNCTIONS, RELATIONS, Piece
from grader.compare.typed.tokens import ACCENTS, GREEK, Token
from grader.compare.typed.vocabulary import Vocabulary, spelling_of
from grader.compare.worlds import forms, shapes

MAX_DEPTH = 30
_ONE = Piece(sympy.S.One, "1")
_FRACTION_OF_NUMBERS = re.compile(r"\\\w*frac\s*(\d\s*\d|\{\d+\}\s*\{\d+\})")
_ENDS_A_GROUP = ("rceil", "rfloor", "top", "prime", "choose", "over")


class Grammar(Cursor, ABC):
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        super().__init__(text)
        self.vocabulary, self.names = vocabulary, Names(self, vocabulary)
        self._open: list[str] = []  # the brackets and bars that it is in
        self._last_factor = 0  # where it began, in the term that was read last

    # Statements.

    def statement(self) -> Piece:
        return self._joined("or", sympy.Or, lambda: self._joined("and", sympy.And, self._relation))

    def chain(self) -> tuple[list[Piece], list[str]]:
        """Expressions, and the relation between each two."""
        sides, signs = [self.expression()], []
        while self.at(*RELATIONS):
            signs.append(self.take().text)
            sides.append(self.expression())
        return sides, signs

    def _joined(self, word: str, head: Any, part: Callable[[], Piece]) -> Piece:
        parts = [part()]
        while self.skip(word):
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        if not all(is_statement(one.formula) for one in parts):
            self.refuse(f"`{word}` must stand between equations or inequalities.")
        latex = rf"\;\text{{{word}}}\;".join(one.latex for one in parts)
        return Piece(pieces.joined(head, [one.formula for one in parts]), latex)

    def _relation(self) -> Piece:
        sides, signs = self.chain()
        if not signs:
            return sides[0]
        pairs = zip(sides, signs, sides[1:], strict=False)
        links = [
            pieces.related(self._number(left), sign, self._number(right))
            for left, sign, right in pairs
        ]
        latex = "".join(
            f" {RELATIONS[sign]} {side.latex}" for sign, side in zip(signs, sides[1:], strict=True)
        )
        return Piece(pieces.joined(sympy.And, links), sides[0].latex + latex)

    def _number(self, piece: Piece) -> Any:
        if is_statement(piece.formula):
            self.refuse("An equation or an inequality stands where a number is needed.")
        return piece.formula

    def _checked(self, piece: Piece) -> Piece:
        if pieces.is_astronomical(piece.formula):
            self.refuse("This number is too large.")
        return piece

    # Sums and products.

    def expression(self) -> Piece:
        terms = [self._term()]
        while self.at("+", "-"):
            start = self.peek()
            terms.append(self._term())
            if _summed(terms[:-1]) & _free(terms[-1]) - {*self.names.bound}:
                self.doubt("it is not clear where the sum ends", start)
        if self.at("±", "≈"):
            self.refuse("This does not give one exact value.")
        if len(terms) > 1:
            list(map(self._number, terms))
        return terms[0] if len(terms) == 1 else pieces.total(terms)

    def _term(self) -> Piece:
        is_negative, start = self._signs(), self.index
        whole = self._factor()
        while self.at("*", "/") or self._begins_a_factor():
            self._number(whole)
            start = self.index
            if self.skip("/"):
                is_bracketed = self.at("(")
                whole = self._divided(whole, self._signed_factor())
                if self._begins_a_factor() and not self._has_divisor_ended(is_bracketed):
                    self.doubt("what follows may be above or below the line")
            elif self.skip("*"):
                whole = self._dotted(whole, self._signed_factor())
            else:
                self._require_plain_product()
                whole = pieces.times(
                    whole,
                    self._operand(),
                    r"\cdot" if self.tokens[self.index - 1].kind == "number" else r"\,",
                )
        self._last_factor = start
        return pieces.negated(Piece(self._number(whole), whole.latex)) if is_negative else whole

    def _has_divisor_ended(self, is_bracketed: bool) -> bool:
        """It has in `1/(2n) x` and `1/sqrt(2 pi) exp(x)`, and may not have in `1/Γ(a) Γ(b)`."""
        is_closed = self.tokens[self.index - 1].text == ")" and self.peek().is_spaced
        is_apart = self.peek().text in ("exp", "e", "sum", "prod", "int")
        if is_closed and (is_apart or (is_bracketed and not self.at("("))):
            return True
        return self._are_matrices_ahead()

    def _signs(self) -> bool:
        is_negative = False
        while self.at("+", "-"):
            is_negative ^= self.take().text == "-"
        return is_negative

    def _operand(self) -> Piece:
        factor = self._factor()
        self._number(factor)
        return factor

    def _signed_factor(self) -> Piece:
        return pieces.negated(self._operand()) if self._signs() else self._operand()

    def _divided(self, top: Piece, bottom: Piece) -> Piece:
        if self._is_matrix(bottom):
            self.refuse(
                "A matrix cannot be divided by. Multiply by its inverse, on the side that you mean."
            )
        return self._checked(pieces.over(top, bottom))

    def _dotted(self, left: Piece, right: Piece) -> Piece:
        """After a column, a dot can only mean an inner product, as in `w · Aq`."""
        with contextlib.suppress(shapes.Misfit, GaveUp):
            first, second = (
                shapes.shape_of(one.formula, self.vocabulary.shapes) for one in (left, right)
            )
            is_column = first != forms.SCALAR and first[1] == 1
            if is_column and first[0] == second[0] and re.search(r"\\cdot|[·⋅]", self.text):
                return pieces.times(pieces.transposed(pieces.bracketed(left)), right, r"\,")
        return pieces.times(left, right, r"\cdot")

    def _are_matrices_ahead(self) -> bool:
        """As in `2/n X'y`. No part of such a product could be below the line."""
        start, product = self.index, self._operand()
        while self._is_matrix(product) and self._begins_a_factor():
            product = pieces.times(product, self._operand(), "")
        self.index = start
        return self._is_matrix(product)

    def _is_matrix(self, piece: Piece) -> bool:
        with contextlib.suppress(shapes.Misfit, GaveUp):
            return shapes.shape_of(piece.formula, self.vocabulary.shapes) != forms.SCALAR
        return False

    def _begins_a_factor(self) -> bool:
        self.names.cut_word()
        token, inside = self.peek(), self._open[-1:]
        if token.kind == "word":
            return not (self.names.integrals and token.text == "d" and self.peek(1).kind == "word")
        if self.at("|"):
            return inside not in (["|"], ["| |"]) and self.bars_ahead() % 2 == 0
        if self.at("||"):
            return inside != ["||"]
        is_command = token.kind == "command" and token.text not in _ENDS_A_GROUP
        return token.kind == "number" or is_command or self.at(*CLOSING, "√")

    def _require_plain_product(self) -> None:
        before = self.tokens[self.index - 1]
        if self.peek().kind == "number" and before.kind != "sign":
            self.refuse("A number follows with no sign before it. Write `*` or `^`.")
        ends = (self.tokens[: self.index], self.tokens[self.index :])
        if self.peek().is_spaced and any(map(_is_line_number, ends)):
            self.refuse("This may be the line's number, or a factor. Leave it out, or use `*`.")
        is_whole_number = before.kind == "number" and self.tokens[
            max(self.index - 2, 0)
        ].text not in ("^", "_")
        if is_whole_number and _FRACTION_OF_NUMBERS.match(self.text, self.peek().place):
            self.doubt("it may be a mixed number, or a product")

    # Powers.

    def _factor(self) -> Piece:
        piece, is_raised = self._atom(), False
        while self.at("^", "'", "!", "."):
            if self.at(".") and self.peek(1).kind == "end":
                break
            self._number(piece)
            if transposed := self._transposed(piece):
                piece = transposed
            elif self.skip("!"):
                if self.at("!") or is_raised:
                    self.doubt("it is not clear what the `!` applies to")
                piece = Piece(sympy.factorial(piece.formula, evaluate=False), f"{piece.latex}!")
            elif not self.at("^"):
                self.refuse("This sign has no meaning here.")
            elif is_raised:
                self.doubt("either power may come first")
            else:
                self.take()
                piece, is_raised = pieces.power(piece, self._exponent(piece)), True
            self._checked(piece)
        return piece

    def _transposed(self, piece: Piece) -> Piece | None:
        if not forms.has_matrices(piece.formula):
            return None
        if self.at("^", ".") and self.peek(1).kind == "word" and self.peek(1).text[0] == "T":
            self.index += 1
            self.split("T", self.peek().text[1:])
            self.index -= 1
        marks = [("^", mark) for mark in ("T", "top", "prime")] + [
            ("^", "{", mark, "}") for mark in ("T", "top", "prime")
        ]
        if any(self.skip_all(*way) for way in (("'",), (".", "T"), *marks)):
            return pieces.transposed(piece)
        inverse = pieces.power(piece, pieces.negated(_ONE))
        if any(self.skip_all("^", "{", "-", mark, "}") for mark in ("T", "top")):
            return pieces.transposed(inverse)
        return inverse if self.skip_all(".", "inv", "(", ")") else None

    def _exponent(self, base: Piece) -> Piece:
        if self.at("{", "("):
            return Piece(self._number(group := self._atom()), group.latex, group.inside)
        is_negative, first = self._signs(), self.peek()
        if self.is_latex and first.kind == "number" and len(first.text) > 1:
            self.doubt("LaTeX raises only the first digit")
        if self.is_latex and first.kind == "word" and first.text not in GREEK:
            self.split(first.text[0], first.text[1:])
        exponent = self._atom()
        self._number(exponent)
        is_close = not self.peek().is_spaced
        is_followed = (
            self._begins_a_factor() and (is_close or is_negative) and not self.at("(", "[")
        )
        is_constant = first.kind == "number" and (bool(base.inside) or not base.formula.is_number)
        after = self.vocabulary.values.get(spelling_of(self.peek().text))
        is_constant = is_constant and not (is_close and getattr(after, "is_integer", False))  # ^2n
        may_go_on = is_followed and not is_constant and (is_negative or not self.is_latex)
        is_halved = self.at("/") and is_close and (first.text == "1" and not is_negative)
        is_over_two = is_close and self.at("/") and self.peek(1).text == "2"  # (2πσ²)^n/2
        is_halved = is_halved or (is_over_two and first.kind == "word" and bool(base.inside))
        is_unclosed = is_negative and not is_constant and is_close and self.at("/", "*", "(")
        is_root = (
            is_negative and first.text == "1" and self.at("/") and self.peek(1).kind == "number"
        )
        is_applied = (
            base.formula is sympy.E and not self.is_latex and self.at("(") and first.kind == "word"
        )
        if may_go_on or is_halved or is_unclosed or (is_close and (is_root or is_applied)):
            self.doubt("it is not clear where the exponent ends")
        return pieces.negated(exponent) if is_negative else exponent

    # Atoms.

    @contextlib.contextmanager
    def _within(self, bracket: str) -> Iterator[None]:
        if len(self._open) >= MAX_DEPTH:
            self.refuse(f"It may be nested {MAX_DEPTH} deep at most.")
        self._open.append(bracket)
        yield
        self._open.pop()

    def _atom(self) -> Piece:
        self.names.cut_word()
        token = self.peek()
        if token.kind == "number":
            return self._literal()
        if self.at(*CLOSING):
            return self._group()
        if self.at("|", "||", "lceil", "lfloor"):
            return self._bars()
        with self._within(self._open[-1] if self._open else ""):
            if operator := self._derivative():
                return operator
            if self.skip("√"):
                return pieces.root(self._bare_argument("root"))
            is_name = token.kind == "word" and not self.names.is_function(token.text)
            if is_name and self._may_be_a_moment():
                self.doubt(f"`{token.text}` may be a function, or a factor")
            if is_name or self.at(*ACCENTS):
                return self._name()
            if token.kind == "end":
                self.refuse("Something is missing at the end.")
            if token.kind not in ("word", "command"):
                self.refuse("A number or a name is missing.")
            return self._checked(self._command(self.take().text))

    def _may_be_a_moment(self) -> bool:
        """As `V(U)` may, where the question has a `V` of its own."""
        name, after = self.peek().text, self.peek(1)
        is_factor = isinstance(self.vocabulary.values.get(spelling_of(name)), sympy.Symbol)
        is_applied = after.text in ("(", "[") and not after.is_spaced
        return self.vocabulary.has_chance and name in pieces.MOMENTS and is_factor and is_applied

    def _literal(self) -> Piece:
        token = self.take()
        found = re.match(r"[0-9.]+[eE]([+-]?[0-9]{1,3})(?![0-9.])", self.text[token.place :])
        if not found or self.names.is_declared(self.peek().text):
            return Piece(sympy.Rational(token.text), token.text)
        if token.text != "1" and found[1][0] in "+-" and "." not in token.text:
            self.doubt("`e` may be a power of ten, or Euler's number")
        while self.peek().place < token.place + found.end():
            self.take()
        return Piece(
            sympy.Rational(found[0]), rf"\left({token.text} \cdot 10^{{{int(found[1])}}}\right)"
        )

    def _name(self) -> Piece:
        piece = self.names.read(self._index)
        if not is_unapplied(piece):
            return piece
        arguments = self._arguments()
        listed = ", ".join(one.latex for one in arguments)
        return Piece(
            piece.formula(*map(self._number, arguments)), rf"{piece.latex}\left({listed}\right)"
        )

    def _index(self) -> Piece:
        with self._within("{"):
            index = self.expression()
        return Piece(self._number(index), index.latex)

    def _group(self) -> Piece:
        opening = self.take().text
        with self._within(opening):
            inside = self.statement()
            if opening == "{" and self.skip("choose"):
                inside = self._binomial(inside, self.expression())
        self.expect(CLOSING[opening])
        is_simple = opening == "{" and not (
            inside.formula.is_Add or inside.formula.is_Mul or inside.latex[0] == "-"
        )
        return inside if is_simple else pieces.bracketed(inside)

    def _bars(self) -> Piece:
        opening = self.take().text
        if opening == "|" and self.vocabulary.shapes and self.at("|") and not self.peek().is_spaced:
            opening = "| |"
            self.take()
        with self._within(opening):
            inside = self.expression()
        self._number(inside)
        for closing in {"lceil": "rceil", "lfloor": "rfloor"}.get(opening, opening).split():
            self.expect(closing)
        if opening in ("lceil", "lfloor"):
            name = "ceiling" if opening == "lceil" else "floor"
            return pieces.applied(name, FUNCTIONS[name], [inside])
        if not self._is_matrix(inside):
            return Piece(sympy.Abs(inside.formula, evaluate=False), rf"\left|{inside.latex}\right|")
        shape = shapes.shape_of(inside.formula, self.vocabulary.shapes)
        if opening == "|" and 1 not in shape:
            return pieces.applied("det", forms.Determinant, [inside])
        self.names.put_subscript_first()
        is_frobenius = self.skip_all("_", "F") or self.skip_all("_", "{", "F", "}")
        if 1 not in shape and not is_frobenius:
            self.refuse("A matrix has several norms. Write `_F` for that of its entries.")
        _ = self.skip_all("_", "2") or self.skip_all("_", "{", "2", "}")
        return Piece(forms.Norm(inside.formula), rf"\left\|{inside.latex}\right\|")

    def _latex_argument(self) -> Piece:
        """A group, or else one character."""
        token = self.peek()
        if token.kind == "number" or (token.kind == "word" and token.text not in GREEK):
            self.split(token.text[0], token.text[1:])
        if self.peek().text == ".":
            self.refuse("A number or a name is missing.")
        argument = self._atom()
        self._number(argument)
        return argument

    def _binomial(self, top: Piece, bottom: Piece) -> Piece:
        formula = sympy.binomial(self._number(top), self._number(bottom), evaluate=False)
        return self._checked(Piece(formula, rf"\binom{{{top.bare}}}{{{bottom.bare}}}"))

    # Functions and operators, which `Parser` adds.

    @abstractmethod
    def _command(self, name: str) -> Piece: ...

    @abstractmethod
    def _derivative(self) -> Piece | None: ...

    @abstractmethod
    def _bare_argument(self, what: str) -> Piece: ...

    @abstractmethod
    def _arguments(self, *, may_be_given: bool = False) -> list[Piece]: ...


def _is_line_number(tokens: list[Token]) -> bool:
    return bool(re.fullmatch(r"\(\d+\)", "".join(one.text for one in tokens[:5])))


def _summed(terms: list[Piece]) -> set[str]:
    """The indices of their sums and products."""
    return {one.args[1][0].name for term in terms for one in nodes(term.formula, SERIES)}


def _free(term: Piece) -> set[str]:
    used = {one.name for one in nodes(term.formula, sympy.Symbol)}
    return used - _summed([term])
