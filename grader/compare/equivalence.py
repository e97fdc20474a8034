"""Whether an answer, as a formula or as text, is the same as a reference."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

import sympy
from msgspec.structs import replace
from sympy.core.function import AppliedUndef

from grader.compare import typed
from grader.compare.derivation.goal import tidied
from grader.compare.derivation.skeleton import skeleton
from grader.compare.failure import Undecided
from grader.compare.formula import compare, variables_in
from grader.compare.formula.names import is_statement, names, nodes
from grader.compare.formula.reading import as_formula
from grader.compare.formula.verdict import Comparison
from grader.compare.setting import Setting, Terms, setting_of, terms_of
from grader.compare.worlds import forms, shapes


class Sameness(NamedTuple):
    """What counts as the same."""

    terms: Terms
    ties: bool = True
    up_to_constant: Any = False
    up_to_factor: Any = False
    real_is_declared: bool = True


def equivalent(
    answer: Any,
    reference: Any,
    domain: Mapping[str, Any] | None = None,
    *,
    ties: bool = True,
    up_to_constant: Any = False,
    up_to_factor: Any = False,
    facts: Sequence[Any] = (),
    random: Collection[Any] | None = None,
    independent: Sequence[Collection[Any]] = (),
    names: Iterable[Any] = (),
) -> bool | None:
    """True, False, or None for undecided. It takes the options of `assert_equivalent`.

    Raises ValueError for text that is malformed, or has two readings.
    """
    terms = terms_of(domain, facts, random, independent, names)
    sameness = Sameness(terms, ties, up_to_constant, up_to_factor, real_is_declared=False)
    reference = _formula(reference)
    given = _formula(read(answer, reference, terms))
    return verdict_on(given, reference, sameness, typed.arguments_of(answer)).equal


def read(answer: Any, reference: Any, terms: Terms) -> Any:
    """What text means, as a formula or a tuple of them. Anything else stays as it is."""
    if not isinstance(answer, str):
        return answer
    setting = setting_of(reference, terms)

    def are_equal(*sides: Any) -> bool | None:
        wider = setting.with_names_of(sides, typed.arguments_of(answer))
        return wider.compare(*map(wider.plain, sides)).equal

    meant = typed.formula(
        answer,
        setting.vocabulary(answer),
        is_statement=is_statement(reference),
        are_equal=are_equal,
    )
    if isinstance(meant, tuple) and not isinstance(reference, sympy.Tuple | sympy.Set):
        reason = "One formula is needed, without its range. A decimal takes a point, and no comma."
        raise typed.Unreadable(reason, answer, answer.index(","))
    return meant


def require_worked_out(meant: Any, reference: Any = sympy.S.Zero) -> None:
    """What is typed must be an answer, and not the question again. Raises Undecided."""
    whole = sympy.Tuple(*meant) if isinstance(meant, tuple) else meant
    for derivative in nodes(whole, sympy.Derivative):
        if not derivative.args[0].has(AppliedUndef):
            raise Undecided("It still holds a derivative. Work that out.")
    if whole.has(sympy.Integral) and not reference.has(sympy.Integral):
        raise Undecided("It still holds an integral. Work that out.")


def _formula(side: Any) -> Any:
    formula = as_formula(side)
    return sympy.sympify(side, strict=True) if formula is None else formula


def verdict_on(
    answer: Any, reference: Any, sameness: Sameness, more: Iterable[Any] = ()
) -> Comparison:
    """`more` holds the matrices that the answer may name."""
    answer, reference = with_known_moments(answer), with_known_moments(reference)
    setting = setting_of(reference, sameness.terms)
    setting.check()
    setting = setting.with_names_of([answer], more)
    line, right = setting.plain(answer), setting.plain(reference)
    is_plain = not (setting.facts or setting.needs_worlds(line, right))
    if sameness.up_to_factor is True and _is_a_column(right, setting):
        verdict = _in_direction(line, right, setting)
    elif sameness.up_to_factor is not False or (sameness.up_to_constant and not is_plain):
        verdict = _at_two_points(line, setting, sameness)
    elif is_plain:
        verdict = setting.despite_laws(_of_numbers(line, right, sameness), line, right)
    elif not sameness.ties and is_statement(line):
        verdict = setting.compare(forms.with_ties(line, False), forms.with_ties(right, False))
    else:
        verdict = setting.compare(line, right, ties=sameness.ties)
    if verdict.equal and _has_a_threshold_on_a_sum(line, right, setting):
        verdict = verdict if setting.agrees_at_any_total(line, right) else Comparison(None)
    if verdict.gap and (
        limits := _limits_of_binomials(answer, reference) - {*sameness.terms.facts}
    ):
        terms = sameness.terms._replace(facts=(*sameness.terms.facts, *limits))
        return verdict_on(answer, reference, sameness._replace(terms=terms), more)
    return Comparison(None) if setting.is_chance_unsaid and not verdict.equal else verdict


def _has_a_threshold_on_a_sum(answer: Any, reference: Any, setting: Setting) -> bool:
    """Both are statements about one and the same sum over a sample."""
    both = sympy.Tuple(answer, reference)
    if not (is_statement(reference) and both.has(sympy.Indexed)) or setting.needs_worlds(both):
        return False
    return len({skeleton(one) for one in nodes(both, sympy.Sum)}) == 1


def _limits_of_binomials(answer: Any, reference: Any) -> set[Any]:
    """For k > n, `binomial(n, k)` is 0. Its logarithm, and `(n - k)!`, then have no value."""
    both = sympy.Tuple(answer, reference)
    counts = [one.args[0] - one.args[1] for one in nodes(both, sympy.binomial)]
    counts += [one.args[0] for one in nodes(both, sympy.factorial)]
    wholes = [one for one in reference.free_symbols if one.is_Symbol]
    spelt = {str(tidied(one)) for one in counts}
    limits = {k <= n for n, k in permutations(wholes, 2) if str(n - k) in spelt}
    for count in map(tidied, counts):  # as in 10 - k
        limits |= {k <= count + k for k in wholes if (count + k).is_Integer}
    return limits - {sympy.true, sympy.false}


def _of_numbers(answer: Any, reference: Any, sameness: Sameness) -> Comparison:
    return compare(
        answer,
        reference,
        dict(sameness.terms.domain),
        ties=sameness.ties,
        up_to_constant=sameness.up_to_constant,
        real_is_declared=sameness.real_is_declared,
    )


def with_known_moments(formula: Any) -> Any:
    """sympy.stats knows the moments of its own distributions. No student's formula has one."""
    if not any(one.pspace.args for one in forms.random_symbols_in(formula)):
        return formula
    from sympy import stats  # slow to load, and already there if the formula has its forms

    return formula.rewrite(stats.Expectation).doit()


def _is_a_column(formula: Any, setting: Setting) -> bool:
    rows, columns = shapes.shape_of(formula, setting.shapes) if setting.shapes else forms.SCALAR
    return bool(rows != 1 and columns == 1)


def _in_direction(answer: Any, right: Any, setting: Setting) -> Comparison:
    """Two columns a and b are parallel if a b' = b a'."""
    as_it_is = setting.compare(answer, right)
    if as_it_is.equal or as_it_is.fault or is_statement(answer):
        return as_it_is
    is_zero = setting.compare(answer, sympy.S.Zero).equal
    if is_zero is not False:
        return Comparison(False if is_zero else None)
    pairs = ((answer, right), (right, answer))
    products = (sympy.Mul(a, forms.Transpose(b), evaluate=False) for a, b in pairs)
    return Comparison(setting.compare(*products).equal)


def _at_two_points(answer: Any, setting: Setting, sameness: Sameness) -> Comparison:
    """f and g are proportional if f(x) g(y) = f(y) g(x), and the like for a constant term."""
    is_factor, terms, right = sameness.up_to_factor is not False, setting.terms, setting.given
    option = sameness.up_to_factor if is_factor else sameness.up_to_constant
    variables = variables_in(option, setting.plain(right))
    own = nodes(right, (sympy.Symbol, sympy.MatrixSymbol))
    copies = {one: _copy(one) for one in own if one.name in variables}
    if not copies:
        raise TypeError(f"The reference does not depend on {option}.")
    if is_statement(answer) or not isinstance(answer, sympy.Expr):
        return Comparison(False)
    if is_factor and setting.compare(answer, sympy.S.Zero).equal is not False:
        return Comparison(False if skeleton(answer) == 0 else None)  # it may only be tiny
    copies = _with_dependants(copies, setting)
    variables = frozenset(one.name for one in copies)
    domain = [(f"{name}′", allowed) for name, allowed in terms.domain if name in variables]
    facts = [forms.replaced(fact, copies) for fact in setting.facts if fact.has(*copies)]
    terms = terms._replace(domain=(*terms.domain, *domain), facts=(*terms.facts, *facts))
    both = setting_of(sympy.Tuple(right, forms.replaced(right, copies)), terms)
    here, there = both.plain(both.given)
    by_name = {one.name: both.plain(copy) for one, copy in copies.items()}
    moved = {one: by_name[one.name] for one in nodes(answer, sympy.Symbol) if one.name in by_name}
    join = sympy.Mul if is_factor else sympy.Add
    answer_there = forms.replaced(answer, moved)
    if is_factor and not here.is_commutative:
        there, answer_there = forms.Transpose(there), forms.Transpose(answer_there)
    left = join(answer, there, evaluate=False)
    other = join(here, answer_there, evaluate=False)
    if both.facts or both.needs_worlds(left):
        verdict = both.compare(left, other)
    else:
        verdict = _of_numbers(left, other, Sameness(terms, sameness.ties))
    return replace(verdict, point=(), gap=False)


def _with_dependants(copies: dict[Any, Any], setting: Setting) -> dict[Any, Any]:
    """With q = 1 - p, q must move when p does. Or else p could not, and any answer would pass."""
    for fact in (one for one in setting.facts if one.is_Equality and one.has(*copies)):
        others = fact.free_symbols - copies.keys()
        defined = others if len(others) == 1 else others & set(fact.args)
        is_plain = all(isinstance(one, sympy.Symbol | sympy.MatrixSymbol) for one in defined)
        if len(defined) == 1 and is_plain and not names(fact) & setting.random:
            return _with_dependants(copies | {one: _copy(one) for one in defined}, setting)
        if others and len(fact.free_symbols & copies.keys()) == 1:
            raise TypeError(f"The fact {fact} ties the variable to other symbols. Name those too.")
    return copies


def _copy(symbol: Any) -> Any:
    if isinstance(symbol, sympy.MatrixSymbol):
        return sympy.MatrixSymbol(f"{symbol.name}′", *symbol.shape)
    return sympy.Symbol(f"{symbol.name}′", **symbol.assumptions0)
