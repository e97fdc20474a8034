"""A derivation: each line must follow, the last must arrive, and no step may be the whole jump."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import sympy

from grader.compare.derivation import lines, rounding
from grader.compare.derivation.chain import Chain, Fault
from grader.compare.derivation.gaps import Gaps
from grader.compare.derivation.goal import Goal
from grader.compare.derivation.skeleton import skeleton
from grader.compare.failure import Failure, Undecided, Working
from grader.compare.formula.names import is_statement, nodes
from grader.compare.formula.reading import as_formula
from grader.compare.setting import Setting, setting_of, terms_of

MOST_CREDIT = 0.5  # for working that does not arrive
_GOES_ON = "It reaches the result, and then goes on. End it there."
_THE_WAY = "The result is right, but the marks are for the way there."


def assert_derivation(
    working: Any,
    start: Any,
    *,
    facts: Sequence[Any] = (),
    random: Collection[Any] | None = None,
    independent: Sequence[Collection[Any]] = (),
    domain: Mapping[str, Any] | None = None,
    names: Iterable[Any] = (),
    solved_for: Any = None,
    in_terms_of: Collection[Any] | None = None,
    form: tuple[str, Callable[[Any], object]] | None = None,
    at_most: Any = None,
    at_least: Any = None,
    steps: int = 1,
) -> None:
    """Fail unless each line follows from the one before, and the last has the right form.

    `working` is a list of formulas, or text with one step a line. At least `steps` lines must lie
    on the way between the start and the result. With `at_most` or `at_least`, it is a chain of
    expressions that ends at that bound.
    """
    __tracebackhide__ = True
    start, bound = as_formula(start), as_formula(at_least if at_most is None else at_most)
    if all(option is None for option in (solved_for, in_terms_of, form, bound)):
        raise TypeError("assert_derivation needs solved_for, in_terms_of, form or a bound.")
    if bound is not None and (is_statement(start) or None not in (at_most, at_least)):
        raise TypeError("A bound needs an expression as its start, and one direction.")
    wanted = sympy.Tuple(*(one for one in in_terms_of or () if isinstance(one, sympy.Basic)))
    known = nodes(wanted, (sympy.Symbol, sympy.MatrixSymbol, sympy.IndexedBase))
    terms = terms_of(domain, facts, random, independent, [*names, *known])
    terms = terms._replace(unknown="" if solved_for is None else str(solved_for))
    setting = setting_of(sympy.Tuple(start, *([] if bound is None else [bound])), terms)
    setting.check()
    shown, read, setting = lines.read(working, start, setting)
    goal = Goal(setting, solved_for, in_terms_of, form, bound)
    chain = Chain(setting.plain(start), goal, "" if bound is None else _sign(at_most))

    def failure(message: str, done: int, fault: int | None = None) -> Failure:
        credit = MOST_CREDIT * min(1, done / (steps + 1))
        return Failure(message, actual=working, credit=credit, working=Working(shown, fault))

    is_turned = any(
        sign[:1] not in ("", "=", chain.direction[:1]) for one in read for sign in one.signs
    )
    if bound is not None and is_turned and not goal.lack(read[0].sides[0]):
        raise Undecided("It runs from the bound to the start. Write it the other way round.")
    try:
        for number, line in enumerate(read, 1):
            chain.add(number, line)
    except Fault as fault:
        if bound is not None and len(line.sides) > 1 and not goal.lack(chain.formulas[-1]):
            raise Undecided(_GOES_ON) from None
        if not goal.lack(chain.formulas[-1]) and rounding.rounds(
            line.sides[-1], chain.formulas[-1]
        ):
            raise Undecided(_GOES_ON) from None
        if isinstance(working, str) and _lists_solutions(read[number - 1 :], chain):
            raise Undecided("It seems to list several solutions. Join them with `or`.") from None
        if isinstance(working, str) and _splits_a_statement(read[number - 1 :], chain):
            doubt = f"From line {number}, it seems to split a statement. Use `and` or `or`."
            raise Undecided(doubt) from None
        if rounding.is_its_limit(line.sides[-1], chain.formulas[-1]):
            raise Undecided(f"Line {number} gives one value, where a range is asked.") from None
        if _is_a_side_line(read[number - 1 :], chain):
            doubt = f"Line {number} may be a side calculation. Keep such a one on one line."
            raise Undecided(doubt) from None
        written = shown[number - 1]
        is_near = fault.distance < rounding.room_in(written)
        if is_near or rounding.has_a_rounding(written, [chain.formulas[-1], *line.sides]):
            raise Undecided(f"Line {number} seems to round a number. Keep it exact.") from None
        refusal = failure(fault.message, _done(chain, goal, steps), number - 1)
        refusal.clue = fault.clue
        raise refusal from None
    if lack := goal.lack(chain.formulas[-1]):
        if any(sympy.true in line.sides for line in read):
            raise Undecided("sympy has made one line into `True`. Give it `evaluate=False`.")
        is_back = skeleton(chain.formulas[-1]) == skeleton(chain.formulas[0])
        if is_back and not all(map(goal.lack, chain.formulas)):
            raise Undecided("It runs from the result to the start. Write it the other way round.")
        if not all(map(goal.lack, chain.formulas[1:])):
            raise Undecided(_GOES_ON)
        raise failure(f"Every line follows, but the last must {lack}.", _done(chain, goal, steps))
    gaps = Gaps(chain.formulas, goal)
    if (done := gaps.steps(steps, is_sure=False)) + chain.asides < steps:
        if _puts_numbers_in(working, setting, chain.formulas[-1]):
            raise Undecided("The grader could not decide whether this arithmetic shows the way.")
        advice = "Show more of the steps between: a line that only dresses up another is none."
        raise failure(f"{_THE_WAY} {advice}", min(done, _done(chain, goal, steps)))
    chain.require_proved()
    if gaps.steps(steps, is_sure=True) < steps:
        raise Undecided("The grader could not decide whether this shows enough of the way.")
    if steps and (advice := gaps.leap()):
        raise failure(f"{_THE_WAY} {advice}", steps + 1)


def _lists_solutions(rest: Sequence[lines.Line], chain: Chain) -> bool:
    """As `x = 2` and `x = -2` do, on two lines or joined by `and`."""
    sides = (side for line in rest for side in line.sides)
    cases = [
        one for side in sides for one in (side.args if isinstance(side, sympy.And) else [side])
    ]
    if len(cases) < 2 or not all(one.is_Equality for one in cases):
        return False
    is_of_one_name = len({one.lhs for one in cases}) == 1 and cases[0].lhs.is_Symbol
    return (
        is_of_one_name
        and is_statement(chain.formulas[-1])
        and bool(chain.setting.compare(sympy.Or(*cases), chain.formulas[-1]).equal)
    )


def _splits_a_statement(rest: Sequence[lines.Line], chain: Chain) -> bool:
    """As the two ends of an interval do, or the two tails of a test, each on a line of its own."""
    parts, whole = [line.sides[0] for line in rest[:2]], chain.formulas[-1]
    if len(parts) < 2 or not (is_statement(whole) and all(one.is_Relational for one in parts)):
        return False
    if whole.is_Equality:
        return False
    return any(chain.setting.compare(join(*parts), whole).equal for join in (sympy.And, sympy.Or))


def _is_a_side_line(rest: Sequence[lines.Line], chain: Chain) -> bool:
    """An expression alone, which the next line works out, before the start is taken up again."""
    line, *later = rest
    if line.signs != ("",) or not later or later[0].signs[0] != "=":
        return False
    start = skeleton(chain.formulas[0])
    return any(not one.signs[0] and skeleton(one.sides[0]) == start for one in later)


def _puts_numbers_in(working: Any, setting: Setting, result: Any) -> bool:
    """As `100/200` does with a mean of 100. Once it has been read, only `1/2` is left of that."""
    if not (isinstance(working, str) and result.is_number):
        return False
    given = {str(fact.rhs) for fact in setting.facts if fact.is_Equality and fact.rhs.is_Integer}
    typed, own = (set(re.findall(r"\d+", str(one))) for one in (working, result))
    return bool(given & typed - own - {"0", "1"})


def _sign(at_most: Any) -> str:
    return ">=" if at_most is None else "<="


def _done(chain: Chain, goal: Goal, steps: int) -> int:
    """The steps that earn a part of the marks. An unproved one earns nothing, nor do later ones."""
    return Gaps(chain.proved, goal).steps(steps + 1, is_sure=False)
