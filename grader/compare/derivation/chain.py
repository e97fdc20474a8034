"""Following a working, line by line."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import sympy

from grader.compare import slips
from grader.compare.conditions.agreement import gaps_in
from grader.compare.derivation import moves, rounding
from grader.compare.derivation.goal import Goal
from grader.compare.derivation.lines import Line
from grader.compare.derivation.skeleton import skeleton
from grader.compare.failure import Undecided
from grader.compare.formula.names import is_statement
from grader.compare.formula.verdict import Comparison
from grader.compare.setting import UNSAID_CHANCE
from grader.compare.typed.pieces import related

_ZERO_MATRIX = "To it a matrix never equals 0, so write `sympy.ZeroMatrix(rows, columns)`."
_IN_WORDS = {"<=": "at least", ">=": "at most", "<": "greater than", ">": "less than"}


class Fault(Exception):
    """Why a line does not follow."""

    def __init__(
        self, message: str, clue: Callable[[], str] = str, distance: float = math.inf
    ) -> None:
        self.message, self.clue = message, clue
        self.distance = distance  # if it is small, a rounding could be all that is wrong


class Link(NamedTuple):
    number: int  # of its line, or 0 for the start
    formula: Any
    is_proved: bool = True  # else it is only not refuted

    def __str__(self) -> str:
        return f"line {self.number}" if self.number else "the start"


class Chain:
    """What has followed so far, without the lines that only recall something true."""

    def __init__(self, start: Any, goal: Goal, direction: str) -> None:
        """`direction` is "<=" or ">=" in the proof of a bound."""
        self.setting, self.direction = goal.setting, direction
        self._goal = goal
        self.links = [Link(0, start)]
        self.asides = 0  # the steps of calculations that were made apart from the chain
        self._aside: Any = None  # where the line before was such a one, the end of it

    @property
    def formulas(self) -> list[Any]:
        return [link.formula for link in self.links]

    @property
    def proved(self) -> list[Any]:
        return self.formulas[: [*(link.is_proved for link in self.links), False].index(False)]

    def require_proved(self) -> None:
        for link in (link for link in self.links if not link.is_proved):
            raise Undecided(
                f"Line {link.number} is not refuted, but the grader does not see how it follows. "
                "Take a smaller step."
            )

    def add(self, number: int, line: Line) -> None:
        """Raises Fault."""
        if line.sides == (sympy.false,) and self.setting.shapes:
            raise Undecided(f"sympy has made line {number} into `False`. {_ZERO_MATRIX}")
        if is_statement(self.links[0].formula):
            self._add_statement(number, line)
        elif line.sides == (sympy.false,):
            raise Fault(f"Line {number} is false.")
        elif line.sides != (sympy.true,):
            self._add_expressions(number, line)

    # Equations and inequalities.

    def _add_statement(self, number: int, line: Line) -> None:
        if not line.signs[0]:
            for claim in self._claims(number, line.sides[0]):
                self._add_claim(number, claim)
            return
        last = self.links[-1].formula  # a line that begins with `=` goes on with its right side
        if not last.is_Relational or set(line.signs) != {"="}:
            raise Fault(f"Line {number} must be a whole equation or inequality.")
        for side in line.sides:
            self._add_claim(number, last.func(last.lhs, side, evaluate=False))

    def _claims(self, number: int, statement: Any) -> list[Any]:
        """In `x = 12 - 1 = 11`, one link is the claim, and the other rewrites a side of it."""
        parts = _as_a_chain(statement)
        first = parts[0] if parts else statement
        is_set_to_zero = bool(parts) and parts[-1].rhs == 0
        if _is_a_derivative_taken(first) and (is_set_to_zero or self._vanishes_at_start(first.lhs)):
            verdict = self.setting.compare(*first.args)
            if verdict.equal is False and not verdict.gap:
                raise Fault(f"In line {number}, the derivative is not what it is said to be.")
        if parts and sum(not self._is_identity(one) for one in parts) == 1:
            return parts
        return [statement]

    def _vanishes_at_start(self, side: Any) -> bool:
        start = self.links[0].formula
        return bool(start.is_Equality and start.rhs == 0 and skeleton(start.lhs) == skeleton(side))

    def _is_identity(self, statement: Any) -> bool:
        return bool(statement.is_Equality and self.setting.compare(*statement.args).equal)

    def _add_claim(self, number: int, claim: Any) -> None:
        last = self.links[-1].formula
        try:
            self._require_same(number, claim, self.links[-1])
        except (Fault, Undecided):
            if not self.setting.holds(claim).equal:
                raise
            self.asides += self.setting.is_open(claim) and claim not in self.setting.facts
            self._rewrite_with(number, claim)
            return
        is_proved = not self._is_settled or moves.is_one_move(last, claim, self.setting)
        self.links.append(Link(number, claim, is_proved))

    def _rewrite_with(self, number: int, truth: Any) -> None:
        """It is a remark, unless it says what a side of the line before is equal to."""
        last = self.links[-1].formula
        if not (truth.is_Equality and last.is_Relational):
            return
        for old, new in (truth.args, truth.args[::-1]):
            sides = [new if skeleton(side) == skeleton(old) else side for side in last.args]
            if tuple(sides) != last.args:
                with suppress(Fault):  # the new side may have no value somewhere
                    rewritten = last.func(*sides, evaluate=False)
                    self._require_same(number, rewritten, self.links[-1])
                    self.links.append(Link(number, rewritten))
                return

    @cached_property
    def _is_settled(self) -> bool:
        """Any two true statements are equivalent, and so are any two that nothing fulfils."""
        start = self.links[0].formula
        is_true = self.setting.holds(start).equal
        return bool(is_true or self.setting.compare(start, sympy.false).equal)

    # Expressions.

    def _add_expressions(self, number: int, line: Line) -> None:
        aside, self._aside = self._aside, None
        if aside is not None and line.signs[0]:
            continued = Line((aside, *line.sides), ("", *line.signs))
            if self._is_remark(continued):
                self.asides += len(set(map(skeleton, continued.sides))) - 1
                self._aside = line.sides[-1]
                return
        steps = list(zip(line.signs, line.sides, strict=True))
        if len(steps) > 1 and not line.signs[0]:
            known = list(map(skeleton, self.formulas))
            if skeleton(line.sides[0]) in known:
                place = len(known) - 1 - known[::-1].index(skeleton(line.sides[0]))
                self._add_from(number, place, *steps[1])
                steps = steps[2:]
            elif self._is_remark(line):
                self.asides += len(set(map(skeleton, line.sides))) - 1 - self._is_fact(line)
                self._aside = line.sides[-1]
                return
        for sign, side in steps:
            self._add_expression(number, sign, side)

    def _is_remark(self, line: Line) -> bool:
        if self.setting.compare(line.sides[0], self.links[-1].formula).equal:
            return False
        links = map(related, line.sides, line.signs[1:], line.sides[1:])
        return all(self._is_identity(one) or self.setting.holds(one).equal for one in links)

    def _is_fact(self, line: Line) -> bool:
        facts = (self.setting.plain(one) for one in self.setting.facts if one.is_Relational)
        return any({*map(skeleton, one.args)} <= {*map(skeleton, line.sides)} for one in facts)

    def _add_from(self, number: int, place: int, sign: str, side: Any) -> None:
        """After an earlier expression has been written again, as the start often is."""
        if place + 1 < len(self.links) and self.direction and sign != "=":
            self._require_bound(number, sign, side, self.links[place])
            with suppress(Fault):
                self._add_expression(number, "", side)
                return
        if place == 0 and len(self.links) == 2 and not self._goal.lack(self.links[1].formula):
            del self.links[1]  # it only stated what is now to be shown
        if self.direction:
            is_level = all(self._is_same(one, self.links[place]) for one in self.links[place + 1 :])
            self.links = self.links if is_level and sign == "=" else self.links[: place + 1]
        self._add_expression(number, sign, side)

    def _is_same(self, one: Link, other: Link) -> bool:
        return bool(self.setting.compare(one.formula, other.formula).equal)

    def _add_expression(self, number: int, sign: str, side: Any) -> None:
        last, new = self.links[-1], Link(number, side)
        if sign == "=" or not (sign or self.direction):
            self._require_same(number, side, last)
            new = new._replace(
                is_proved=not slips.is_true_by_luck(side, last.formula, self.setting)
            )
        elif sign and sign[0] != self.direction[:1]:
            needed = f"`=` or `{self.direction}`" if self.direction else "`=`"
            raise Fault(f"Line {number} has `{sign}`, where this chain needs {needed}.")
        elif sign in ("<", ">") or not self._is_same(new, last):
            self._require_bound(number, sign or self.direction, side, last)
            pair = (last.formula, side) if self.direction == "<=" else (side, last.formula)
            # A small world has no constant or certain variable, for which `<` may be false.
            is_unsure = sign in ("<", ">") and self.setting.needs_worlds(*pair)
            is_proved = not is_unsure and moves.is_seen_to_rise(*pair, self.setting)
            new = new._replace(is_proved=is_proved)
        self.links.append(new)

    def _require_bound(self, number: int, sign: str, side: Any, before: Link) -> None:
        if sign[0] != self.direction[0]:
            raise Fault(f"Line {number} has `{sign}`, where this chain needs `{self.direction}`.")
        verdict = self.setting.holds(related(before.formula, sign, side))
        if verdict.equal is False:
            where = f" Try {', '.join(_where(verdict))}." if _where(verdict) else ""
            raise Fault(f"Line {number} is not always {_IN_WORDS[sign]} {before}.{where}")

    # Both.

    def _require_same(self, number: int, line: Any, last: Link) -> None:
        # Where an expression has no value it vouches for nothing, so then the start must agree too.
        later = [] if is_statement(line) or self.direction else self.formulas[1:]
        has_gaps = any(list(gaps_in(one)) for one in later if not self.setting.needs_worlds(one))
        for before in [last, self.links[0]] if has_gaps else [last]:
            verdict = self.setting.compare(line, before.formula)
            if not verdict.equal and self.setting.is_chance_unsaid:
                raise Undecided(UNSAID_CHANCE)
            if verdict.equal is None and not verdict.gap:
                raise Undecided(f"The grader could not decide whether line {number} follows.")
            if not verdict.equal:
                reason = moves.why_turned(before.formula, line, self.setting)
                clue = partial(slips.named, line, before.formula, self.setting)
                hides_values = self._goal.is_a_number(self.links[0].formula)
                seen = Comparison(False, fault=verdict.fault) if hides_values else verdict
                message = f"{_why_not(number, before, seen)} {reason}".strip()
                raise Fault(message, clue, rounding.distance(line, before.formula, verdict))


def _as_a_chain(statement: Any) -> list[Any]:
    """The links of `a = b <= c` in their order, which sympy does not keep. Else nothing."""
    parts = list(statement.args) if isinstance(statement, sympy.And) else []
    if not all(one.is_Relational for one in parts):
        return []
    by_left = {one.lhs: one for one in parts}
    chain = [one for one in parts if all(one.lhs != other.rhs for other in parts if other != one)][
        :1
    ]
    while chain and len(chain) < len(parts) and chain[-1].rhs in by_left:
        chain.append(by_left[chain[-1].rhs])
    return chain if {*chain} == {*parts} else []


def _is_a_derivative_taken(link: Any) -> bool:
    return bool(link.is_Equality and link.lhs.has(sympy.Derivative) and link.rhs != 0)


def _where(verdict: Comparison) -> list[str]:
    point = [f"{name} = {value}" for name, value in verdict.point]
    return point + [f"one choice of {name}" for name in verdict.unknowns]


def _why_not(number: int, before: Link, verdict: Comparison) -> str:
    said = f"Line {number} does not follow from {before}."
    if verdict.fault or not verdict.got:
        return f"{said} It {verdict.fault}." if verdict.fault else said
    at = f"With {', '.join(_where(verdict))}, line" if _where(verdict) else "Line"
    verb = "has" if verdict.gap else "is"
    # The start's value, where it depends on no symbol, may be the result itself.
    other = f"is {verdict.expected}" if before.number or verdict.point else "has another value"
    return f"{said} {at} {number} {verb} {verdict.got}, and {before} {other}."
