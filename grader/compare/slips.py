"""The slips that are common with matrices and variances, each found by putting it right.

Every sentence is fixed, so that none can spell out a secret.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from math import prod
from typing import Any

import sympy

from grader.compare.derivation.goal import tidied
from grader.compare.derivation.skeleton import is_named, skeleton
from grader.compare.formula.names import names
from grader.compare.setting import Setting, setting_of
from grader.compare.worlds import forms

MAX_TRIED = 40  # changes of each kind

TRANSPOSE = "A transpose is missing, or stands where none should."
SWAPPED = "A product has its factors in the wrong order. Matrices do not commute."
UNSQUARED = "A factor that leaves a variance must be squared."
COVARIANCE = "That would be right for independent quantities. Where is their covariance?"

Change = Callable[[Any], Iterator[Any]]


def named(answer: Any, right: Any, setting: Setting) -> str:
    """The slip that turns `right` into `answer`, or nothing."""
    setting = setting.with_names_of([answer])
    answer, right = setting.plain(answer), setting.plain(right)
    has_variance = bool(setting.random and names(setting.plain(setting.everything)) & {"Var"})
    changes: list[tuple[str, Change]] = []
    if forms.has_matrices(answer):
        changes += [(TRANSPOSE, _transposed), (SWAPPED, _swapped)]
    if has_variance:
        changes.append((UNSQUARED, _squared))
    for sentence, change in changes:
        mended = islice(_anywhere(answer, change), MAX_TRIED)
        if any(setting.compare(one, right).equal for one in mended):
            return sentence
    return COVARIANCE if has_variance and _holds_if_independent(answer, right, setting) else ""


def is_true_by_luck(line: Any, before: Any, setting: Setting) -> bool:
    """Whether a false rule would give this line, which happens to equal the one before."""
    own = _split(skeleton(line))
    misread = islice(_anywhere(before, _term_by_term), MAX_TRIED)
    if own != _split(skeleton(before)) and any(_split(skeleton(one)) == own for one in misread):
        return True
    if _drops_every_cross_term(line, before, setting):
        return True
    for factor, rest in (term.as_coeff_Mul() for term in sympy.Add.make_args(skeleton(line))):
        if factor < 0 and is_named(rest, "Var") and not names(rest) & setting.random:
            return True  # as if Var(A - c) were Var(A) - Var(c)
    # A term that vanishes, such as a covariance, hides its own wrong sign or factor.
    if not (forms.has_moments(line) and (setting.facts or setting.terms.independent)):
        return False
    bare = setting_of(setting.given, setting.terms._replace(facts=(), independent=()))
    numbers = [abs(one) for one in before.atoms(sympy.Integer) if abs(one) > 1]
    factors = dict.fromkeys((-1, 2, -2, *{prod(numbers), -prod(numbers)} - {1}))

    def rescaled(part: Any) -> Iterator[Any]:
        if forms.is_moment(part) and setting.compare(part, sympy.S.Zero).equal:
            yield from (sympy.Mul(factor, part, evaluate=False) for factor in factors)

    mended = list(islice(_anywhere(line, rescaled), MAX_TRIED))
    is_hidden = bool(mended) and bare.compare(line, before).equal is False
    return is_hidden and any(bare.compare(one, before).equal for one in mended)


def _term_by_term(part: Any) -> Iterator[Any]:
    """As if (a - b)(c - d) were ac - bd, or ac + bd. A square is such a product too."""
    factors = [part.base] * 2 if part.is_Pow and part.exp == 2 else sympy.Mul.make_args(part)
    sums = [tuple(map(tidied, one.args)) for one in factors if one.is_Add and one.is_commutative]
    if part.is_Pow and len(sums) == 2:  # its terms may be meant as two groups
        terms = part.base.args
        for cut in range(1, len(terms)) if len(terms) > 2 else ():
            yield (
                sympy.Add(*map(tidied, terms[:cut])) ** 2
                + sympy.Add(*map(tidied, terms[cut:])) ** 2
            )
    if len(factors) == len(sums) == 2 and len(sums[0]) == len(sums[1]):
        first, second = (sorted(one, key=_is_negative) for one in sums)
        yield sympy.Add(*(a * b for a, b in zip(first, second, strict=True)))
        yield sympy.Add(
            *(a * (-b if _is_negative(b) else b) for a, b in zip(first, second, strict=True))
        )


def _drops_every_cross_term(line: Any, before: Any, setting: Setting) -> bool:
    """In `E[(aX + b)²] - E[aX + b]²`, the two that are forgotten would have cancelled."""
    random = [sympy.Symbol(name) for name in setting.random]

    def terms(built: Any) -> list[Any]:
        if built.is_Add:
            return [term for part in built.args for term in terms(part)]
        if built.is_Mul and built.is_commutative:
            return list(islice(map(prod, product(*map(terms, built.args))), MAX_TRIED))
        if built.is_Pow and built.exp == 2:
            return [term**2 for term in terms(built.base)]
        if is_named(built, "E") and len(built.args) == 1:
            pairs = (term.as_independent(*random, as_Add=False) for term in terms(built.args[0]))
            return [factor * (1 if rest == 1 else built.func(rest)) for factor, rest in pairs]
        return [built]

    def has_a_square_to_open(formula: Any) -> bool:
        squares = (one for one in skeleton(formula).atoms(sympy.Pow) if one.exp == 2)
        return any(len(terms(one.base)) > 1 for one in squares)

    def as_written(formula: Any) -> Counter[Any]:
        if formula.is_Add:
            return sum(map(as_written, formula.args), Counter())
        return Counter(terms(skeleton(formula)))

    if not (random and has_a_square_to_open(before)) or has_a_square_to_open(line):
        return False
    return as_written(line) == as_written(before)


def _is_negative(term: Any) -> bool:
    return bool(term.could_extract_minus_sign())


def _split(built: Any) -> Any:
    """A skeleton, with an expectation or a sum for each term that one has inside it."""

    def by_terms(whole: Any) -> Any:
        terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(whole.args[0]))
        return sympy.Add(*(factor * whole.func(rest, *whole.args[1:]) for factor, rest in terms))

    return built.replace(lambda part: is_named(part, "E", "Sum"), by_terms)


def _anywhere(formula: Any, change: Change) -> Iterator[Any]:
    """With the change made in one place."""
    yield from change(formula)
    for place, part in enumerate(formula.args if not isinstance(formula, sympy.Indexed) else ()):
        for other in _anywhere(part, change):
            yield forms.rebuilt(formula, [*formula.args[:place], other, *formula.args[place + 1 :]])


def _transposed(part: Any) -> Iterator[Any]:
    if isinstance(part, forms.Transpose):
        yield part.args[0]
    elif isinstance(part, sympy.Expr) and not part.is_commutative:
        yield forms.Transpose(part)
    places = _matrix_places(part)
    if len(places) > 1:  # as in A'VA for AVA'
        factors = list(part.args)
        for place in (places[0], places[-1]):
            factors[place] = next(_transposed(factors[place]))
        yield sympy.Mul(*factors, evaluate=False)


def _swapped(part: Any) -> Iterator[Any]:
    places = _matrix_places(part)
    for first, second in combinations(places, 2):
        factors = list(part.args)
        factors[first], factors[second] = factors[second], factors[first]
        yield sympy.Mul(*factors, evaluate=False)
    for cut in places[1:] if len(places) > 2 else ():
        yield sympy.Mul(*part.args[cut:], *part.args[:cut], evaluate=False)


def _matrix_places(part: Any) -> list[int]:
    factors = part.args if part.is_Mul else ()
    return [place for place, factor in enumerate(factors) if not factor.is_commutative]


def _squared(part: Any) -> Iterator[Any]:
    """One factor of a product, or the scale of every term."""
    for factor in part.args if part.is_Mul else ():
        if factor.is_commutative and not forms.has_moments(factor):
            yield sympy.Mul(factor, part, evaluate=False)
    if part.is_Add:
        yield sympy.Add(*(_scale(term) * term for term in part.args))


def _scale(term: Any) -> Any:
    factors = sympy.Mul.make_args(term)
    return sympy.Mul(*(one for one in factors if one.is_commutative and not forms.has_moments(one)))


def _holds_if_independent(answer: Any, right: Any, setting: Setting) -> bool:
    """Without the facts that speak of covariances, which independence would contradict."""
    facts = tuple(fact for fact in setting.facts if "Cov" not in names(setting.plain(fact)))
    terms = setting.terms._replace(facts=facts, independent=(frozenset(setting.random),))
    is_without = "Cov" not in names(answer)
    return is_without and bool(setting_of(setting.given, terms).compare(answer, right).equal)
