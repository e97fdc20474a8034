"""The functions, sums, integrals and derivatives of typed maths, on top of its grammar."""

import re
from itertools import accumulate, pairwise, takewhile
from typing import Any

import sympy

from grader.compare.formula.names import is_statement
from grader.compare.typed import pieces
from grader.compare.typed.cursor import CLOSING
from grader.compare.typed.grammar import Grammar
from grader.compare.typed.names import OPERATORS
from grader.compare.typed.pieces import FUNCTIONS, MOMENTS, OF_SEVERAL, Piece
from grader.compare.typed.tokens import Token
from grader.compare.typed.vocabulary import Spelling
from grader.compare.worlds import forms


class Parser(Grammar):
    def _command(self, name: str) -> Piece:
        start = self.tokens[self.index - 1]
        is_latex = start.kind == "command"
        if is_latex and name == "frac":
            return self._divided(self._latex_argument(), self._latex_argument())
        if is_latex and name == "binom":
            return self._binomial(self._latex_argument(), self._latex_argument())
        if is_latex and name == "sqrt":
            degree = self._group() if self.at("[") else None
            return pieces.root(
                self._latex_argument(), degree and Piece(self._number(degree), degree.bare)
            )
        if name == "infty":
            return Piece(sympy.oo, r"\infty")
        if name == "int":
            return self._integral()
        if name == "diff":
            return self._diff()
        if name in OPERATORS:
            return self._series(
                sympy.Product if name == "prod" else sympy.Sum, is_call=not is_latex
            )
        if name in MOMENTS and self.vocabulary.has_chance:
            return self._moment(MOMENTS[name])
        if name in OF_SEVERAL:
            arguments = self._arguments()
            list(map(self._number, arguments))
            if OF_SEVERAL[name] is not sympy.binomial:
                return pieces.applied(name.lower(), OF_SEVERAL[name], arguments)
            if len(arguments) == 2:
                return self._binomial(*arguments)
            self.refuse(f"`{name}` takes two numbers.", start)
        if name not in FUNCTIONS:
            self.refuse(f"`{name}` is not known here.", start)
        return self._function(name)

    def _function(self, name: str) -> Piece:
        base = exponent = None
        if name == "log" and self.skip("_"):
            base = self._latex_argument() if self.is_latex else self._atom()
        elif (
            name == "log"
            and self.peek().text in ("2", "10")
            and not self.peek().is_spaced
            and self.peek(1).text == "("
        ):
            base = self._literal()
        if self.skip("^"):
            exponent = self._latex_argument()
            if not (exponent.formula.is_Integer and exponent.formula > 0):
                self.doubt("it may be the inverse function, or a power")
        if self.at("(", "["):
            argument = self._group()
            self._number(argument)
            is_square = self.peek(1).kind == "number" and argument.formula.is_Symbol
            if FUNCTIONS[name] in (sympy.log, forms.Trace) and not is_square:
                self._require_no_power()
        else:
            argument = self._bare_argument("argument")
        piece = pieces.applied(name, FUNCTIONS[name], [argument])
        if base:
            self._number(base)
            ratio = pieces.over(piece, pieces.applied(name, sympy.log, [base]))
            piece = Piece(ratio.formula, rf"\log_{{{base.bare}}}\left({argument.bare}\right)")
        return pieces.power(piece, exponent) if exponent else piece

    def _require_no_power(self) -> None:
        """In books, `E(X - m)^2` and `log(1 - p)^k` have the power inside. `**` never has."""
        if self.at("^") and not self.text.startswith("**", self.peek().place):
            self.doubt("the power may be of the whole, or of what is in the brackets")

    def _bare_argument(self, what: str) -> Piece:
        """As in `ln p` and `√n`. It is one factor, and what follows must not seem part of it."""
        is_grouped = self.at("{", "(")
        is_bracketed = self.at("(") or self.peek(1).text == "("
        argument = self._atom() if is_grouped else self._operand()
        self._number(argument)
        if is_grouped and not is_bracketed and what == "argument":
            self._require_no_power()
        token = self.peek()
        is_next_function = self.names.is_function(token.text) and token.kind in ("word", "command")
        is_root = what == "root"
        goes_on = (
            self._begins_a_factor() and not is_next_function and not (is_root and self.at("(", "√"))
        )
        is_inside_too = is_root and self.at("(") and self._mentions_ahead(argument)  # √p(1 - p)
        is_divided = self.at("/") and (not is_root or bool(argument.formula.is_Pow))  # √σ²/n
        if not is_grouped and (goes_on or is_inside_too or is_divided):
            self.doubt(f"it is not clear where the {what} ends")
        return argument

    def _mentions_ahead(self, name: Piece) -> bool:
        inside = takewhile(lambda token: token.text != ")", self.tokens[self.index :])
        return any(token.text == str(name.formula) for token in inside)

    def _arguments(self, *, may_be_given: bool = False) -> list[Piece]:
        """With `may_be_given`, those after a `|` are marked by an empty piece before them."""
        if not self.at(*CLOSING):
            self.refuse("Its argument needs brackets.")
        opening = self.take().text
        with self._within(opening):
            found = [self.statement()]
            while self.at(",") or (may_be_given and self.at("|", "given")):
                found += [] if self.take().text == "," else [Piece(None, "")]
                found.append(self.statement())
        self.expect(CLOSING[opening])
        return found

    def _moment(self, head: Any) -> Piece:
        start, count = self.tokens[self.index - 1], forms.MOMENTS[head.name]
        exponent = self._latex_argument() if self.skip("^") else None
        listed = self._arguments(may_be_given=True)
        if head is forms.P:
            piece = self._probability(listed, start)
            return pieces.power(piece, exponent) if exponent else piece
        if head is forms.Cov and len(listed) == 1 and self._is_matrix(listed[0]):
            head, count = forms.Var, 1
        bars = [place for place, one in enumerate(listed) if one.formula is None]
        arguments = [one for one in listed if one.formula is not None]
        if bars not in ([], [count]) or len(arguments) < count:
            self.refuse(
                f"`{head.name}` takes {count}, and then what is given after one `|`.", start
            )
        is_compound = isinstance(arguments[0].formula, sympy.Add | sympy.Sum)
        is_compound |= arguments[0].formula.is_Mul and self.tokens[self.index - 1].text == ")"
        if head is forms.E and is_compound and not bars:
            self._require_no_power()
        if is_statement(arguments[0].formula):
            self.refuse("`P` takes an event, and the others take numbers.", start)
        if any(is_statement(one.formula) for one in arguments[1:]):
            self.refuse("Give it a random quantity, as in `E[Y | X]`, and not an event.", start)
        own, given = (
            ", ".join(one.latex for one in some) for some in (arguments[:count], arguments[count:])
        )
        inside = rf"{own} \mid {given}" if given else own
        piece = Piece(
            head(*(one.formula for one in arguments)),
            rf"{Spelling(head.name).latex}\left[{inside}\right]",
        )
        return pieces.power(piece, exponent) if exponent else piece

    def _probability(self, listed: list[Piece], start: Token) -> Piece:
        """Commas join events. After a `|` stand events, or else random quantities."""
        cut = next((n for n, one in enumerate(listed) if one.formula is None), len(listed))
        own, given = listed[:cut], listed[cut + 1 :]
        kinds = {is_statement(one.formula) for one in given if one.formula is not None}
        if (
            len(kinds) > 1
            or not all(one.latex for one in given)
            or not all(is_statement(one.formula) for one in own)
        ):
            self.refuse("`P` takes events, and then what is given after one `|`.", start)
        latex = r" \mid ".join(
            ", ".join(one.latex for one in some) for some in (own, given) if some
        )
        events, conditions = [one.formula for one in own], [one.formula for one in given]
        if kinds == {True}:
            top, bottom = (
                Piece(forms.P(pieces.joined(sympy.And, some)), "")
                for some in (events + conditions, conditions)
            )
            return Piece(pieces.over(top, bottom).formula, rf"P\left[{latex}\right]")
        return Piece(
            forms.P(pieces.joined(sympy.And, events), *conditions), rf"P\left[{latex}\right]"
        )

    def _limits(self) -> tuple[str, Piece | None, Piece | None]:
        """Of `_{i=1}^n`, or of an integral's `_a^b`, in either order."""
        index, low, high = "", None, None
        while self.at("_", "^"):
            if self.take().text == "^":
                high = self._latex_argument()
            elif self.at("{", "(") and self.peek(2).text == "=":
                opening, index = self.take().text, self.take().text
                self.take()
                low = self._index()
                self.expect(CLOSING[opening])
            elif self.names.integrals:
                low = self._latex_argument()
            else:
                is_grouped = self.skip("{")
                if self.peek().kind == "word":
                    self.split(self.peek().text[0], self.peek().text[1:])
                index = self.take().text
                if is_grouped:
                    self.expect("}")
        return index, low, high

    def _series(self, head: Any, *, is_call: bool) -> Piece:
        start, usual = self.tokens[self.index - 1], self.vocabulary.usual_range
        is_call = is_call and self.at("(")
        is_divisor = self.index > 1 and self.tokens[self.index - 2].text == "/"
        index, low, high = self._limits()
        if is_call:
            index = self._index_among_arguments()
        index = index or (usual[0].name if usual else "")
        if not index.isalpha():
            self.refuse("Say what the sum runs over, as in `\\sum_{i=1}^n`.", start)
        self.names.bound.append(index)
        if is_call:
            body, *limits = self._arguments()
            low, high = limits[1:] if len(limits) == 3 else (None, None)
            if (self.at("^") and not limits) or len(limits) not in (0, 1, 3):
                self.doubt("it is not clear what is summed")
        else:
            first = self.index
            body = self._term()
            self._require_clear_end(head, index, first, is_divisor)
        self.names.bound.pop()
        if usual and not (low or high):
            low, high = (Piece(end, sympy.latex(end)) for end in usual[1:])
        if not (low and high):
            self.refuse("Say what the sum runs over, as in `\\sum_{i=1}^n`.", start)
        limit = sympy.Tuple(self.names.index_named(index), self._number(low), self._number(high))
        sign = r"\sum" if head is sympy.Sum else r"\prod"
        shown = pieces.bracketed(body) if body.formula.is_Add and not body.inside else body
        latex = rf"\left[{sign}_{{{index}={low.bare}}}^{{{high.bare}}} {shown.latex}\right]"
        return Piece(_unevaluated(head, self._number(body), limit), latex)

    def _require_clear_end(self, head: Any, index: str, first: int, is_divisor: bool) -> None:
        """A factor may stand inside a sum or after it, which is the same unless it is a divisor.

        But a likelihood times a prior is written just as a product of both would be.
        """
        body = self.tokens[first : self.index]
        texts = [token.text for token in body]
        depths = list(accumulate((text in CLOSING) - (text in CLOSING.values()) for text in texts))
        outer = [place for place, depth in enumerate(depths) if depth == 0]
        if head is sympy.Sum:
            ends = [place for place in outer if is_divisor and texts[place] in ("*", "/", "sum")]
        else:
            last = self._last_factor - first
            ends = [last] if index in texts and index not in texts[last:] else []
            ends += [place for place, text in enumerate(texts) if text == "sum"]
        for place in ends[:1]:
            what = "sum" if head is sympy.Sum else "product"
            self.doubt(f"it is not clear where the {what} ends", body[place])

    def _index_among_arguments(self) -> str:
        """Of `sum(x_i, i, 1, n)`. In sympy's `Sum(x[i], (i, 1, n))`, the inner brackets go."""
        depth = 0
        for place, token in enumerate(self.tokens[self.index :], self.index):
            depth += (token.text in CLOSING) - (token.text in CLOSING.values())
            if depth == 0:
                break
            if depth == 1 and token.text == ",":
                if self.tokens[place + 1].text == "(":
                    self._unbracket(place + 1)
                return self.tokens[place + 1].text
        return ""

    def _unbracket(self, start: int) -> None:
        depth = 0
        for place, token in enumerate(self.tokens[start:], start):
            depth += (token.text in CLOSING) - (token.text in CLOSING.values())
            if depth == 0:
                del self.tokens[place], self.tokens[start]
                return

    def _integral(self) -> Piece:
        self.names.integrals += 1
        _, low, high = self._limits()
        tokens = self.tokens[self.index :]
        found = (
            re.fullmatch(r"d ?(\w+)", f"{one.text} {after.text}" if one.text == "d" else one.text)
            for one, after in pairwise(tokens)
            if one.kind == "word"
        )
        name = next((one[1] for one in found if one and not self.names.is_declared(one[0])), "")
        if not (name.isalpha() and low and high):
            self.refuse("An integral needs both its ends, and its `dx`.")
        self.names.bound.append(name)
        body = self.expression()
        if not self.skip_all("d", name):
            self.refuse(f"`d{name}` is missing.")
        self.names.bound.pop()
        self.names.integrals -= 1
        limit = sympy.Tuple(self.names.index_named(name), low.formula, high.formula)
        latex = rf"\int_{{{low.bare}}}^{{{high.bare}}} {body.latex} \, d{sympy.latex(limit[0])}"
        return Piece(_unevaluated(sympy.Integral, self._number(body), limit), latex)

    def _derivative(self) -> Piece | None:
        """`d/dx`, `\\frac{\\partial^2}{\\partial x^2}` or `\\nabla_x`, and the product after it."""
        start, order = self.index, "1"
        if self.skip_all("nabla", "_"):
            variable = self._latex_argument()
        else:
            is_fraction = self.skip_all("frac", "{")
            sign = self.peek().text
            if sign not in ("d", "partial") or self.names.is_declared(sign):
                self.index = start
                return None
            self.take()
            order = self._latex_argument().latex if self.skip("^") else order
            if not (
                self.skip_all("}", "{") if is_fraction else self.skip("/")
            ) or not self.peek().text.startswith(sign):
                self.refuse("Write a derivative as `d/dx` before what it is of.")
            self.split(sign, self.peek().text.removeprefix(sign))
            self.take()
            variable = self.names.read(self._index)
            if (self._latex_argument().latex if self.skip("^") else "1") != order:
                self.refuse("The derivative has two different orders.")
            if is_fraction:
                self.expect("}")
        first, is_bracketed = self.index, self.at("(", "[")
        body = self._term()
        if is_bracketed and self._last_factor != first:
            self.doubt("it is not clear where the derivative ends", self.tokens[self._last_factor])
        return self._differentiated(body, variable, order)

    def _diff(self) -> Piece:
        body, *rest = self._arguments()
        if len(rest) not in (1, 2):
            self.refuse("Write `diff(f, x)`.")
        return self._differentiated(body, rest[0], rest[1].latex if rest[1:] else "1")

    def _differentiated(self, body: Piece, variable: Piece, order: str) -> Piece:
        if not (isinstance(variable.formula, sympy.Symbol) and order in ("1", "2", "3", "4")):
            self.refuse("A derivative needs a variable, and an order from 1 to 4.")
        raised = "" if order == "1" else f"^{order}"
        operator = rf"\frac{{\partial{raised}}}{{\partial {{{variable.latex}}}{raised}}}"
        latex = rf"{operator}\left[{body.bare}\right]"
        times = sympy.Tuple(variable.formula, sympy.Integer(order))
        return Piece(sympy.Basic.__new__(sympy.Derivative, self._number(body), times), latex)


def _unevaluated(head: Any, body: Any, limit: Any) -> Any:
    formula = sympy.Basic.__new__(head, body, limit)
    formula.is_commutative = bool(body.is_commutative)
    return formula
