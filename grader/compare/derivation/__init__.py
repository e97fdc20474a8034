"""A derivation, checked line by line."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from grader.compare.derivation.agreement import gaps_in
from grader.compare.derivation.expectations import expectations_in
from grader.compare.derivation.facts import SYMPY_ERRORS, Facts
from grader.compare.derivation.progress import is_open, is_statement, steps_in
from grader.compare.display import kind_of
from grader.compare.failure import Failure, Undecided, Working, wrong_kind
from grader.compare.formula.reading import as_formula
from grader.compare.formula.verdict import Comparison
from grader.compare.numbers import ANSWER
from grader.compare.plain import plain

MAX_LINES = 40
MOST_CREDIT = 0.5  # for working that does not arrive
_ABOUT_SIGN = " If you multiplied or divided, was it by something that is surely positive?"


class Goal(NamedTuple):
    """The form that the last line must have."""

    solved_for: Any
    in_terms_of: Collection[Any] | None
    form: tuple[str, Callable[[Any], object]] | None

    def lack(self, line: Any) -> str:
        """What is still to be done to the line, or nothing."""
        rest = line
        if self.solved_for is not None:
            rest = _other_side(line, self.solved_for)
            if rest is None:
                return f"have `{self.solved_for}` alone on one side, and not on the other"
        if self.in_terms_of is not None and not _is_written_in(rest, self.in_terms_of):
            return f"be written out in terms of {', '.join(map(str, self.in_terms_of))} alone"
        if self.form is None:
            return ""
        description, has_form = self.form
        # A test that was written with the result in mind may not apply to some other line.
        with suppress(*SYMPY_ERRORS):
            if has_form(line):
                return ""
        return f"be {description}"


def assert_derivation(
    working: Any,
    start: Any,
    *,
    facts: Sequence[Any] = (),
    random: Collection[Any] = (),
    domain: Mapping[str, Any] | None = None,
    solved_for: Any = None,
    in_terms_of: Collection[Any] | None = None,
    form: tuple[str, Callable[[Any], object]] | None = None,
    steps: int = 1,
) -> None:
    """Fail unless each line says just what the one before does, and the last has the right form.

    At least `steps` lines must do real work between the start and the result. A function named E
    is the expectation over the symbols in `random`.
    """
    __tracebackhide__ = True
    goal = Goal(solved_for, in_terms_of, form)
    if goal == (None, None, None):
        raise TypeError("assert_derivation needs solved_for, in_terms_of or form.")
    start = as_formula(start)
    known = Facts(start, facts, random, domain)
    lines = _read(working if isinstance(working, list | tuple) else plain(working), start)

    def failure(message: str, done: int, fault: int | None = None) -> Failure:
        credit = MOST_CREDIT * min(1, done / (steps + 1))
        return Failure(message, actual=working, credit=credit, working=Working(tuple(lines), fault))

    chain = {0: start}  # by number, without the lines that only recall a fact
    for number, line in enumerate(lines, 1):
        fault = _fault(number, line, chain, known)
        if not fault:
            chain[number] = line
        elif not (facts and is_statement(line) and known.compare(line, sympy.true).equal):
            raise failure(fault, steps_in(list(chain.values()), start, goal.lack), number - 1)
    sound = list(chain.values())
    if lack := goal.lack(sound[-1]):
        done = steps_in(sound, start, goal.lack)
        raise failure(f"Every line follows, but the last must {lack}.", done)
    # What comes after the result has been reached is no working towards it.
    arrival = next(index for index, line in enumerate(sound) if not goal.lack(line))
    between, results = sound[:arrival], sound[arrival:]
    said = "The result is right, but the marks are for the way there."
    if steps_in(between, start, goal.lack, results) < steps:
        raise failure(
            f"{said} Show the steps between: a line that only repeats the start, the result or "
            "another line is none.",
            0,
        )
    # Where the task is to get rid of an expectation or a sum, algebra after that shows none of it.
    if is_open(start, random) and not is_open(results[0], random):
        unfolding = [line for line in between if is_open(line, random)]
        if not steps_in(unfolding, start, goal.lack, results):
            raise failure(
                f"{said} The expectation or sum goes all at once. Show a step that still has it.",
                steps + 1,
            )


def _fault(number: int, line: Any, chain: dict[int, Any], known: Facts) -> str:
    """Why the line does not follow, or nothing. The chain has the lines so far, by number."""
    # Where an expression has no value it vouches for nothing, so then the start must agree too.
    has_gaps = any(list(gaps_in(one)) for n, one in chain.items() if n and not is_statement(one))
    for earlier in [max(chain), 0] if has_gaps else [max(chain)]:
        before = chain[earlier]
        verdict = known.compare(line, before)
        if verdict.equal is None and not verdict.gap:
            raise Undecided(f"The grader could not decide whether line {number} follows.")
        if not verdict.equal:
            advice = _ABOUT_SIGN if _has_only_turned(line, before) else ""
            return _why_not(number, earlier, verdict) + advice
    return ""


def _is_formula(line: Any) -> bool:
    """Whether it is one number or one statement, and takes expectations only of numbers."""
    if not isinstance(line, sympy.Expr | Boolean) or line.is_Matrix or line.has(sympy.Lambda):
        return False
    return all(isinstance(one.args[0], sympy.Expr) for one in expectations_in(line))


def _read(working: Any, start: Any) -> list[Any]:
    __tracebackhide__ = True
    if not isinstance(working, list | tuple) or not working:
        raise wrong_kind(ANSWER, working, "a list with one formula for each line")
    if len(working) > MAX_LINES:
        raise Failure(f"It has {len(working)} lines. Keep to {MAX_LINES}.", actual=working)
    lines = []
    for number, given in enumerate(working, 1):
        line = as_formula(given)
        if isinstance(given, bool | np.bool_):
            raise Failure(
                f"Line {number} is just {given}. Write `sympy.Eq(a, b)`, and not `a == b`."
            )
        if line is None or isinstance(line, sympy.Set):
            raise Failure(f"Line {number} is {kind_of(given)}, where a sympy formula is needed.")
        if not _is_formula(line):
            raise Failure(f"Line {number} must be one expression, equation or inequality.")
        if is_statement(start) and not is_statement(line):
            raise Failure(f"Line {number} must be an equation or an inequality, as the start is.")
        if is_statement(line) and not is_statement(start):
            raise Failure(f"Line {number} must be an expression that equals the one before.")
        lines.append(line)
    return lines


def _why_not(number: int, earlier_number: int, verdict: Comparison) -> str:
    earlier = f"line {earlier_number}" if earlier_number else "the start"
    said = f"Line {number} does not follow from {earlier}."
    if not verdict.got:
        return said
    where = [f"{name} = {value}" for name, value in verdict.point]
    where += [f"one choice of {name}" for name in verdict.unknowns]
    at = f"With {', '.join(where)}, line" if where else "Line"
    verb = "has" if verdict.gap else "is"
    return f"{said} {at} {number} {verb} {verdict.got}, and {earlier} is {verdict.expected}."


def _has_only_turned(line: Any, before: Any) -> bool:
    """Whether two inequalities differ by a factor, so that the fault is in their direction."""
    pair = (line, before)
    strict, weak = (sympy.Lt, sympy.Gt), (sympy.Le, sympy.Ge)
    if not any(all(isinstance(one, kinds) for one in pair) for kinds in (strict, weak)):
        return False
    with suppress(*SYMPY_ERRORS):
        ours, theirs = (sympy.factor(one.lhs - one.rhs).as_numer_denom()[0] for one in pair)
        return not sympy.gcd(ours, theirs).is_number
    return False


def _other_side(line: Any, unknown: Any) -> Any:
    """Of `unknown = ...`. Where the line has cases, each must be solved, or be free of it."""
    name = str(unknown)

    def has_it(part: Any) -> bool:
        return any(
            str(node) == name for node in sympy.preorder_traversal(part) if not node.is_number
        )

    if isinstance(line, sympy.And | sympy.Or):
        parts = [_other_side(part, unknown) if has_it(part) else part for part in line.args]
        return sympy.Tuple(*parts) if has_it(line) and None not in parts else None
    sides = [line.args, line.args[::-1]] if isinstance(line, sympy.Rel) else []
    return next((other for own, other in sides if str(own) == name and not has_it(other)), None)


def _is_written_in(formula: Any, symbols: Collection[Any]) -> bool:
    is_open = formula.has(sympy.Sum, sympy.Integral, sympy.Derivative, AppliedUndef)
    allowed = set(map(str, symbols))
    for term in symbols:
        if isinstance(term, sympy.Indexed):  # its base and its indices are free symbols too
            allowed |= set(map(str, term.free_symbols))
    return not is_open and set(map(str, formula.free_symbols)) <= allowed
