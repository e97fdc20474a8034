"""Whether two lines agree wherever a condition holds.

Points chosen for the formulas alone hardly ever solve two equations at once. So the lines are
also compared on the solutions of each system in them, and where each divisor is zero.
"""

from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any

import sympy
from msgspec.structs import replace

from grader.compare.conditions.algebra import coefficients, expanded, substituted, with_plain_sums
from grader.compare.formula import compare
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.domain import ComplexDomain
from grader.compare.formula.names import CALCULUS, coordinates, counters, is_statement, names, nodes
from grader.compare.formula.ranges import domains_of
from grader.compare.formula.verdict import Comparison

MAX_CASES = 16
Domain = Mapping[str, Any]
Solution = tuple[tuple[Any, Any], ...]  # symbols, each with a value in terms of the later ones
_FALSE_AT = {"==": 1, "!=": 0, "<": 1, "<=": 1, ">": -1, ">=": -1}  # as lhs - rhs


def agree(line: Any, before: Any, condition: Any, domain: Domain) -> Comparison:
    if _is_rearranged(line, before):
        return Comparison(True)
    verdict = _compare(line, before, condition, domain)
    if verdict.equal is False or verdict.gap:
        return verdict
    if condition != sympy.true and not _is_seen_to_hold(condition, domain):
        verdict = Comparison(None)
    whole = sympy.Tuple(line, before, condition)
    if len(names(whole)) < 2:
        return verdict  # along one line, every root has been found
    for solution in dict.fromkeys(_solutions_to_try(line, before, condition, domain)):
        found = Comparison(None) if solution is None else _compare_on(solution, whole, domain)
        if found.equal is False:
            return found
        if found.equal is None:
            verdict = Comparison(None)
    return verdict


def range_of(symbol: Any, context: Any, domain: Domain) -> Any:
    """What the domain, or else the symbol's assumptions, say of it, as a statement."""
    condition = domains_of(context, symbol, domain)[symbol.name].condition
    for variable in condition.free_symbols:
        condition = substituted(condition, variable, symbol)
    return condition


def gaps_in(formula: Any, *, real: bool = True) -> Iterator[Any]:
    """The conditions under which it has no value, the innermost first."""
    if isinstance(formula, (*CALCULUS, sympy.Piecewise)):
        return
    for part in formula.args:
        yield from gaps_in(part, real=real)
    if formula.is_Pow and not formula.base.is_positive:
        if formula.exp.is_negative:
            yield sympy.Eq(formula.base, 0, evaluate=False)
        if real and formula.exp.is_number and not (formula.exp % 1).is_zero:
            yield sympy.Lt(formula.base, 0, evaluate=False)
        elif real and not formula.exp.is_number and not formula.exp.is_integer:
            is_fraction = sympy.Gt(sympy.frac(formula.exp, evaluate=False), 0, evaluate=False)
            yield sympy.And(sympy.Lt(formula.base, 0, evaluate=False), is_fraction)
    elif isinstance(formula, sympy.log) and not formula.args[0].is_positive:
        yield sympy.Eq(formula.args[0], 0, evaluate=False)
        if real:
            yield sympy.Lt(formula.args[0], 0, evaluate=False)
    elif real and isinstance(formula, sympy.asin | sympy.acos):
        yield sympy.Gt(formula.args[0] ** 2, 1, evaluate=False)


def _is_rearranged(line: Any, before: Any) -> bool:
    """Whether multiplying out shows them to agree, which is both surer and quicker than trial."""
    both = sympy.Tuple(line, before)
    if both.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        return False
    if line == before:
        return True
    if is_statement(line) and not (line.is_Relational and before.is_Relational):
        return False
    if not all(map(_is_polynomial, sympy.preorder_traversal(both))):
        return False
    try:
        if is_statement(line):
            return bool(_standard_forms(line) & _standard_forms(before))
        return bool(_numerator(line - before) == 0)
    except GaveUp:
        return False


def _is_polynomial(node: Any) -> bool:
    if node.is_Pow:
        return bool(node.exp.is_Integer and (node.exp >= 0 or node.base.is_positive))
    return isinstance(node, sympy.Sum) or not isinstance(node, (sympy.Function, *CALCULUS))


def _numerator(formula: Any) -> Any:
    """Multiplied out, over a positive denominator."""
    formula = with_plain_sums(formula)
    numerator, denominator = formula.as_numer_denom()
    return expanded(numerator if denominator.is_positive else formula)


def _standard_forms(relation: Any) -> set[tuple[str, Any]]:
    """Each way round, as a relation to zero without a positive factor."""
    return {
        (way.rel_op, _numerator(way.lhs - way.rhs).as_content_primitive()[1])
        for way in (relation, relation.reversed)
    }


def _compare(line: Any, before: Any, condition: Any, domain: Domain) -> Comparison:
    sides = [line, before]
    if is_statement(line):
        domains = domains_of(line, before, domain).values()
        is_complex = any(isinstance(one, ComplexDomain) for one in domains)
        real = not (is_complex or line.has(sympy.I) or before.has(sympy.I))
        sides = [sympy.And(side, condition) for side in sides]
        sides = [_false_in_gaps(side, domain, real=real) for side in sides]
    elif condition != sympy.true:
        sides = [sympy.Piecewise((side, condition), (0, True), evaluate=False) for side in sides]
    return compare(sides[0], sides[1], domain)


def _false_in_gaps(statement: Any, domain: Domain, *, real: bool) -> Any:
    """An equation or an inequality does not hold where one of its sides has no value."""
    if not statement.is_Relational:
        parts = [_false_in_gaps(part, domain, real=real) for part in statement.args]
        is_logic = isinstance(statement, sympy.logic.boolalg.BooleanFunction)
        return statement.func(*parts) if is_logic and tuple(parts) != statement.args else statement
    gaps = list(dict.fromkeys(gaps_in(statement, real=real)))
    gaps = [gap for gap in gaps if _may_hold(gap, sympy.true, domain)]
    if not gaps:
        return statement
    negated = sympy.Mul(-1, statement.rhs, evaluate=False)
    difference = sympy.Add(statement.lhs, negated, evaluate=False)
    cases = [(_FALSE_AT[statement.rel_op], gap) for gap in gaps]
    guarded = sympy.Piecewise(*cases, (difference, True), evaluate=False)
    return statement.func(guarded, 0, evaluate=False)


def _may_hold(gap: Any, condition: Any, domain: Domain) -> bool:
    """False only where it surely cannot. Trial settles that for one symbol, but not for several."""
    if len(coordinates(gap)) > 1:
        return True
    own = [part for part in sympy.And.make_args(condition) if names(part) == names(gap)]
    return compare(sympy.And(gap, *own), sympy.false, domain).equal is not True


def _is_seen_to_hold(statement: Any, domain: Domain) -> bool:
    return compare(statement, sympy.false, domain).equal is False


def _compare_on(solution: Solution, whole: Any, domain: Domain) -> Comparison:
    line, before, condition = whole
    # A symbol's range must go on holding for the value that takes its place.
    ranges = [range_of(symbol, whole, domain) for symbol, _ in solution]
    sides = sympy.Tuple(line, before, sympy.And(condition, *ranges))
    for symbol, value in solution:
        exists = sympy.Ge(sympy.Abs(value, evaluate=False), 0, evaluate=False)
        line, before, condition = substituted(sides, symbol, value)
        if list(gaps_in(value)):
            condition = sympy.And(condition, exists)
        sides = sympy.Tuple(line, before, condition)
    if is_statement(line):
        # Here both may be rightly false throughout. That is undecided only for a bare equation.
        condition = sympy.And(condition, sympy.Eq(0, 0, evaluate=False))
    verdict = _compare(line, before, condition, domain)
    chosen = tuple((symbol.name, str(value)) for symbol, value in reversed(solution))
    return replace(verdict, point=verdict.point + chosen)


def _solutions_to_try(
    line: Any, before: Any, condition: Any, domain: Domain
) -> list[Solution | None]:
    """None stands for solutions that could not be found."""
    statements = [line, before] if is_statement(line) else [sympy.true]
    fixed = counters(sympy.Tuple(line, before, condition))
    found: list[Solution | None] = []
    bound = {one.name for one in sympy.Tuple(line, before).atoms(sympy.Symbol)}
    bound -= names(sympy.Tuple(line, before))
    for statement in statements:
        for system in _systems(sympy.And(statement, condition)):
            if len(system) == 1 and _is_found_by_trial(system[0], statement, condition, domain):
                continue
            found += islice(_solutions(system, fixed, domain), MAX_CASES + 1)
        for gap in gaps_in(statement):
            if gap.is_Equality and _may_hold(gap, condition, domain):
                found += filter(None, islice(_solutions([gap.lhs], fixed, domain), MAX_CASES))
        # An even power loses the sign of its base, and trial seldom meets a whole exponent.
        for power in nodes(statement, sympy.Pow):
            if coordinates(power.exp) and not power.base.is_nonnegative:
                exponent_is_two = _solutions([power.exp - 2], fixed | bound, domain)
                found += filter(None, islice(exponent_is_two, MAX_CASES))
    if len(set(found)) > MAX_CASES:
        raise GaveUp
    return [solution for solution in found if solution != ()]


def _is_found_by_trial(zero: Any, statement: Any, condition: Any, domain: Domain) -> bool:
    equation = sympy.Eq(zero, 0, evaluate=False)
    if any(case.has(sympy.Eq) for case in nodes(statement, sympy.And)):
        return False  # the rest of the case may hold on only a small part of the solutions
    return _is_seen_to_hold(sympy.And(equation, condition), domain)


def _systems(statement: Any) -> list[list[Any]]:
    """For each case of the statement, the expressions that its equations set to zero."""
    if statement.is_Equality:
        return [[statement.lhs - statement.rhs]]
    if isinstance(statement, sympy.Or):
        return [system for part in statement.args for system in _systems(part)]
    if isinstance(statement, sympy.And):
        choices = list(islice(product(*map(_systems, statement.args)), MAX_CASES + 1))
        if len(choices) > MAX_CASES:
            raise GaveUp
        return [[zero for system in choice for zero in system] for choice in choices]
    if isinstance(statement, sympy.logic.boolalg.BooleanFunction):
        if len(list(nodes(statement, sympy.Rel))) > 8:
            raise GaveUp
        plain = statement.to_nnf(simplify=False)
        return _systems(plain) if isinstance(plain, sympy.And | sympy.Or) else [[]]
    return [[]]


def _solutions(system: list[Any], fixed: set[str], domain: Domain) -> Iterator[Solution | None]:
    """Found by removing one symbol after another. A search for roots can do the last itself."""
    system = [zero.as_numer_denom()[0] for zero in system if coordinates(zero)]
    if not system:
        yield ()
        return
    options = [
        (place, symbol, found)
        for place, zero in enumerate(system)
        for symbol in coordinates(zero).values()
        if symbol.is_Symbol and symbol.name not in fixed
        if len(found := coefficients(zero, symbol)) in (2, 3)
    ]
    if not options:
        in_one_symbol = len(names(sympy.Tuple(*system))) == 1
        is_seen = len(system) == 1 and _is_seen_to_hold(sympy.Eq(system[0], 0), domain)
        yield () if in_one_symbol or is_seen else None
        return
    place, symbol, found = min(options, key=lambda one: (len(one[2]), not one[2][0].is_number))
    others = system[:place] + system[place + 1 :]
    for value in _roots(found):
        rest = [zero.xreplace({symbol: value}) for zero in others]
        for solution in _solutions(rest, fixed, domain):
            yield None if solution is None else ((symbol, value), *solution)
    leading = found[0]
    if _may_hold(sympy.Eq(leading, 0, evaluate=False), sympy.true, domain):
        lower = sum(factor * symbol**power for power, factor in enumerate(reversed(found[1:])))
        yield from _solutions([leading, lower, *others], fixed, domain)


def _roots(factors: list[Any]) -> list[Any]:
    """The real ones, of a polynomial of the first or the second degree."""
    if len(factors) == 2:
        return [-factors[1] / factors[0]]
    a, b, c = factors
    discriminant = b**2 - 4 * a * c
    if discriminant.is_negative:
        return []
    if discriminant.is_nonpositive and not discriminant.is_zero:
        return [-b / (2 * a)]
    return [(-b + sign * sympy.sqrt(discriminant)) / (2 * a) for sign in (1, -1)]
