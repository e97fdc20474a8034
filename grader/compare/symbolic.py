"""Formulas, as a check compares them and a report explains them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy

from grader.compare import slips, typed
from grader.compare.derivation.skeleton import is_named, skeleton
from grader.compare.display import shorten, show
from grader.compare.equivalence import (
    Sameness,
    read,
    require_worked_out,
    verdict_on,
    with_known_moments,
)
from grader.compare.failure import Compared, Failure, Undecided, wrong_kind
from grader.compare.formula import variables_in
from grader.compare.formula.names import SERIES, is_a_system, is_statement, names, nodes
from grader.compare.formula.ranges import declared
from grader.compare.formula.reading import as_formula, as_set
from grader.compare.formula.verdict import Comparison
from grader.compare.numbers import ANSWER, items
from grader.compare.plain import plain
from grader.compare.setting import UNSAID_CHANCE, Setting, setting_of, terms_of
from grader.compare.worlds import forms


def assert_equivalent(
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
    what: str = ANSWER,
) -> None:
    """Fail unless the two formulas, sets, or sequences of them agree over the domain.

    `domain` maps a name to a sympy set. Without an entry, the symbol's assumptions hold, and else
    the reals. With `ties=False`, points exactly on the boundary of an inequality or an interval do
    not count. `up_to_constant` is a symbol, a name, a sequence of them, or True for all of the
    reference's symbols: the answer may then differ by a term that does not depend on them, or with
    `up_to_factor` by such a factor. E, Var and Cov are over the symbols in `random`. An answer
    that is text may use the reference's symbols, and those in `names`.
    """
    __tracebackhide__ = True
    constants = [sympy.Symbol("C", real=True)] if up_to_constant is not False else []
    terms = terms_of(domain, facts, random, independent, [*names, *constants])
    sameness = Sameness(terms, ties, up_to_constant, up_to_factor)
    assertion = partial(_compare, sameness=sameness, what=what)
    try:
        assertion(answer, reference)
    except Failure as failure:
        failure.compared = Compared(answer, reference, assertion)
        raise


def _compare(answer: Any, reference: Any, sameness: Sameness, what: str) -> None:
    __tracebackhide__ = True
    if isinstance(reference, str):
        raise TypeError("Give the reference as a sympy formula. Only an answer may be text.")
    given = _meaning(answer, reference, sameness)
    is_one_vector = _is_sequence(reference) and not isinstance(reference, tuple | sympy.Tuple)
    if is_one_vector and sameness.up_to_factor is not False:
        _compare_directions(given, reference, sameness, what)
        return
    if _is_sequence(reference):
        for label, part, right in items(*_aligned(given, reference), what):
            _compare(part, right, sameness, label)
        return
    reference = as_formula(reference)
    formula = _read(plain(given), reference, what)
    verdict = verdict_on(formula, reference, sameness, typed.arguments_of(answer))
    setting = setting_of(reference, sameness.terms)
    if verdict.equal:
        if typed.was_typed(answer) and _may_be_the_question(formula, setting):
            raise Undecided("It is equal, but may be just the question again. Work it out.")
        return
    if verdict.equal is None and not verdict.gap:
        doubt = "The grader could not decide whether this formula is right."
        raise Undecided(UNSAID_CHANCE if setting.is_chance_unsaid else doubt)
    message, details = _why_wrong(verdict, setting.plain(formula), setting, sameness)
    part = "" if what == ANSWER else f"{what} is not right. "
    failure = Failure(part + message, actual=answer, formula=formula, **details)
    failure.clue = partial(slips.named, formula, reference, setting)
    raise failure


def _compare_directions(answer: Any, reference: Any, sameness: Sameness, what: str) -> None:
    """One factor must serve all entries, and so serve their sum with any weights."""
    __tracebackhide__ = True
    if not (_is_vector(plain(reference)) or _is_flat(plain(reference))):
        raise TypeError("`up_to_factor` is for a formula or a vector. Compare each column.")
    given, wanted = (
        np.ravel(one) if _is_vector(one) else one for one in map(plain, (answer, reference))
    )
    pairs = items(given, wanted, what)
    weights = sympy.symbols(f"weight′:{len(pairs)}", real=True)
    entries = [_read(plain(part), sympy.S.One, label) for label, part, _ in pairs]
    if not all(isinstance(entry, sympy.Expr) for entry in entries):
        raise wrong_kind(what, answer, "a vector of formulas")
    own, right = (sympy.Matrix(weights).dot(list(one)) for one in (entries, wanted))
    option = sameness.up_to_factor
    named = () if option is True else variables_in(option, right)
    verdict = verdict_on(own, right, sameness._replace(up_to_factor=[*weights, *named]))
    if verdict.equal is None:
        raise Undecided("The grader could not decide whether this vector is right.")
    if not verdict.equal:
        raise Failure(f"{what} is no multiple of the right vector.", actual=answer)


def _meaning(answer: Any, reference: Any, sameness: Sameness) -> Any:
    if not isinstance(answer, str):
        return answer
    parts = np.ravel(np.array(plain(reference), object)) if _is_sequence(reference) else ()
    whole = sympy.Tuple(*parts) if len(parts) else as_formula(reference)
    if isinstance(whole, sympy.Set) and not isinstance(whole, sympy.FiniteSet):
        raise Undecided("A set cannot be typed as text. Give it as a sympy set.")
    meant = read(answer, whole, sameness.terms)
    require_worked_out(meant, whole)
    listed = list(meant) if isinstance(meant, tuple) else [meant]
    return listed if len(parts) or isinstance(whole, sympy.FiniteSet) else meant


def _may_be_the_question(formula: Any, setting: Setting) -> bool:
    """As `Var(aU + b)` may be for `a² Var(U)`, a series for its sum, or a trace for `n - p`."""
    right = setting.plain(setting.given)
    has_series = any(not one.has(sympy.Indexed) for one in nodes(formula, SERIES))
    if has_series and not right.has(*SERIES):
        return True
    if forms.has_matrices(setting.plain(formula)) and not forms.has_matrices(right):
        return True
    if not forms.has_moments(formula):
        return False
    if not forms.has_moments(right):
        return True
    if _inside_moments(formula) - setting.random and not _inside_moments(right) - setting.random:
        return True
    own, right = skeleton(setting.plain(formula)), skeleton(right)
    return is_named(own, *forms.MOMENTS) and not is_named(right, *forms.MOMENTS)


def _inside_moments(formula: Any) -> set[str]:
    moments = filter(forms.is_moment, sympy.preorder_traversal(formula))
    return {str(one) for moment in moments for one in moment.free_symbols if one.is_Symbol}


def _why_wrong(
    verdict: Comparison, formula: Any, setting: Setting, sameness: Sameness
) -> tuple[str, dict[str, Any]]:
    """The message, and what else the failure is to know."""
    if verdict.fault:
        return f"It {verdict.fault}.", {}
    is_loose = sameness.up_to_constant or sameness.up_to_factor is not False
    if sameness.up_to_factor is not False:
        return "It is not proportional to the right formula.", {}
    if is_loose and verdict.got and not verdict.gap:
        return "It differs from the right formula by more than a constant.", {}
    reference = setting.plain(setting.given)
    stated = declared(formula, reference, dict(sameness.terms.domain)) | setting.shapes.keys()
    stated |= names(setting.plain(setting.everything)) | {forms.ANY_SIZE.name}
    strays = sorted(names(formula) - stated - (set(forms.MOMENTS) if setting.random else set()))
    if strays and not is_loose:
        return f"It contains {shorten(', '.join(strays), 80)}, which has no place here.", {}
    if verdict.gap and formula.has(sympy.zoo):
        return f"{_at(verdict, 'it is undefined or infinite')}. Is there a division by zero?", {}
    message, discreet = _explanation(verdict)
    is_constant = not names(setting.plain(with_known_moments(setting.given)))
    is_threshold = is_statement(reference) and (
        len(names(reference)) == 1 or is_a_system(reference)
    )
    is_fixed = setting.has_figures or (setting.facts and not setting.parameters & names(reference))
    may_cancel = not is_statement(reference) and (setting.is_open(reference) and not is_constant)
    is_plain = isinstance(reference, sympy.Expr) and not setting.needs_worlds(reference)
    cancels = may_cancel and not setting.varies(reference)
    cancels |= is_plain and not (may_cancel or is_constant) and setting.cancels(reference)
    if is_threshold or is_fixed or cancels:  # any value would tell it
        return message, {"discreet": "It is not right.", "giveaway": True}
    expected = show(reference) if is_constant else ""
    return message, {"discreet": discreet, "giveaway": is_constant, "expected": expected}


def _is_sequence(reference: Any) -> bool:
    if isinstance(reference, tuple | list | sympy.Tuple | sympy.MatrixBase | sympy.NDimArray):
        return True
    return not isinstance(reference, sympy.Basic) and np.ndim(reference) > 0


def _aligned(answer: Any, reference: Any) -> tuple[Any, Any]:
    """A matrix of one column or one row stands for a flat sequence, on either side."""
    answer, reference = plain(answer), plain(reference)
    if _is_vector(answer) and _is_flat(reference):
        return answer.ravel(), reference
    if _is_vector(reference) and _is_flat(answer):
        return answer, reference.ravel()
    return answer, reference


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and 1 in value.shape


def _is_flat(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return isinstance(value, tuple | list) and not any(map(_is_sequence, value))


def _read(answer: Any, reference: Any, what: str) -> Any:
    __tracebackhide__ = True
    if not isinstance(reference, sympy.Set):
        formula = as_formula(answer)
        if formula is None:
            raise wrong_kind(what, answer, "a sympy formula")
        return formula
    listed = isinstance(reference, sympy.FiniteSet) or reference is sympy.EmptySet
    # `solve` returns its solutions as a list.
    formula = as_set(answer) if listed and isinstance(answer, list) else as_formula(answer)
    if not isinstance(formula, sympy.Set | sympy.Piecewise):
        raise wrong_kind(what, answer, "a set")
    return formula


def _explanation(verdict: Comparison) -> tuple[str, str]:
    """What was seen, and the same without any part of the right answer."""
    if verdict.member and verdict.surplus:
        seen = _at(verdict, f"it holds {verdict.member}")
        return f"{seen}, which does not belong.", "It holds something that does not belong."
    if verdict.member:
        return _at(verdict, f"it lacks {verdict.member}."), "It lacks something that belongs."
    if not verdict.got:
        return "It is not right.", ""
    seen = _at(verdict, f"it gives {verdict.got}")
    return f"{seen}; the right value is {verdict.expected}.", f"{seen}, which is not right."


def _at(verdict: Comparison, clause: str) -> str:
    """The clause as the start of a sentence, after the counterexample at which it holds."""
    words = []
    if verdict.unknowns:
        words.append(f"for one choice of {shorten(', '.join(verdict.unknowns), 80)},")
    if verdict.point:
        words.append("at " + ", ".join(f"{name} = {value}" for name, value in verdict.point))
    sentence = " ".join([*words, clause])
    return sentence[0].upper() + sentence[1:]
