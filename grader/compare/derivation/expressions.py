"""Whether an expression lies on the way from a start to a result."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.conditions.algebra import SYMPY_ERRORS, expanded
from grader.compare.derivation.moves import applies_a_law, difference, shows_its_sign
from grader.compare.derivation.skeleton import Step, is_named, is_within, skeleton, terms_of
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import CALCULUS, names, nodes
from grader.compare.setting import Setting, setting_of
from grader.compare.worlds import forms


class Expressions:
    def __init__(
        self, setting: Setting, formulas: Sequence[Any], arrival: int, is_bound: bool
    ) -> None:
        """`formulas` are the start and the sound lines. The results begin at `arrival`."""
        self.setting, self.is_bound = setting, is_bound
        self.formulas, self.start, self.results = formulas, formulas[0], formulas[arrival:]

    def step(self, start: Any, line: Any) -> Step:
        if self._completes_a_square(start, line):
            return Step.REAL
        is_the_end = any(skeleton(line) == skeleton(one) for one in self.results[-1:])
        if not (is_the_end and line in self.results) and applies_a_law(start, line, self.setting):
            return Step.REAL
        if line not in self.results and _may_open_a_transpose(start, line):
            return Step.UNSURE
        if self._dresses_up(start, line) and line not in self.results:
            return Step.REAL if self._prepares_the_next(line) else Step.NONE
        if line in self.results:
            return self._of_untidy_result(start, line)
        for result in (one for one in self.results if self._dresses_up(one, line)):
            # `Cov(U, U)` and `Var(-U)` look like `Var(U)` dressed up, and are steps in textbooks.
            is_respelt = bool(_moments(result) - _moments(line)) and forms.has_moments(line)
            # So does a mean whose terms cancel, as in AM-GM.
            is_a_mean = self.is_bound and line.is_Pow and names(line) - names(result)
            least = Step.UNSURE if is_respelt or is_a_mean else Step.NONE
            return max(least, self._beside_result(start, line, result))
        if self._only_respells(start, line) or self._is_result_read_backwards(line):
            return Step.UNSURE
        is_vanishing = bool(self.results) and skeleton(self.results[-1]) == 0
        return Step.UNSURE if is_vanishing and not self._is_about_the_start(line) else Step.REAL

    def _completes_a_square(self, start: Any, line: Any) -> bool:
        """It shows why the bound holds, and the line before it did not."""
        if not (self.is_bound and self.results) or self.setting.is_open(start):
            return False
        was_shown, is_shown = (
            shows_its_sign(one, self.results[0], self.setting) for one in (start, line)
        )
        return is_shown and not was_shown and bool(self.setting.compare(line, start).equal)

    def _only_respells(self, start: Any, line: Any) -> bool:
        """On the way to a bound, mere algebra may leave the whole inequality still to be shown."""
        if self.is_bound and not self.setting.is_open(start):
            bare = setting_of(self.setting.given, self.setting.terms._replace(facts=()))
            return bool(bare.compare(line, start).equal)
        with suppress(GaveUp, *SYMPY_ERRORS):
            return self.is_bound and skeleton(line) == expanded(skeleton(start))
        return False

    def _is_result_read_backwards(self, line: Any) -> bool:
        """As `E[Y]` is for `lambda`, where a fact says so, and only the facts make it the start."""
        factors = [one for one in sympy.Mul.make_args(line) if self.setting.is_open(one)]
        if len(factors) != 1 or not forms.is_moment(factors[0]) or not self.results:
            return False
        if not all(isinstance(one, sympy.Symbol | sympy.Indexed) for one in factors[0].args):
            return False
        bare = setting_of(self.setting.given, self.setting.terms._replace(facts=()))
        return not self.is_bound and bare.compare(line, self.start).equal is False

    def _of_untidy_result(self, start: Any, line: Any) -> Step:
        """Such as a derivative as the rules give it, or the start with the facts put in."""
        last = self.results[-1]
        if _moments(skeleton(line)) - _moments(skeleton(last)):  # a fact has yet to remove one
            return max(Step.UNSURE, self._beside_result(start, line, last))
        if _is_foreign(line, start, last) or _size(line) <= _size(last):
            return Step.NONE
        own = set(map(skeleton, sympy.Add.make_args(line)))
        given = {skeleton(self._with_facts(term)) for term in sympy.Add.make_args(start)}
        if (own == given and len(own) > 1) or _keeps_a_part(line, start, last):
            return Step.REAL
        is_padded = is_within(skeleton(last), skeleton(line)) and _leaves(last) <= _leaves(line)
        is_algebra = not (is_padded or self.setting.is_open(start))
        squares_a_sign = any(one.base == -1 and one.exp == 2 for one in nodes(line, sympy.Pow))
        if squares_a_sign or self._may_list_outcomes(start):
            return Step.UNSURE
        is_tidied = is_worked_out(line, last) or _is_about_to_cancel(line, start, last)
        is_tidied = is_tidied or _is_uncollected(line, last)
        is_plausible = start.has(*CALCULUS) or forms.has_matrices(line) or is_algebra or is_tidied
        return Step.UNSURE if is_plausible else Step.NONE

    def _may_list_outcomes(self, start: Any) -> bool:
        """As `1·p + 0·(1 - p)` does. That looks like padding, and is the definition of a mean."""
        finite = {name for name, values in self.setting.terms.domain if values.is_FiniteSet}
        return bool(finite & self.setting.random & names(start))

    def _beside_result(self, start: Any, line: Any, result: Any) -> Step:
        """It holds the result. It counts if the rest is a part of the task, about to vanish."""
        rest = skeleton(line) - skeleton(result)
        if _is_foreign(line, start, result):
            return Step.NONE
        if not self.setting.is_open(line) and _is_about_to_cancel(line, start, result):
            return Step.UNSURE
        if rest == 0:
            return Step.UNSURE if _is_uncollected(line, result) else Step.NONE
        if not self.setting.is_open(line):
            return Step.UNSURE if _keeps_a_part(line, start, result) else Step.NONE
        if start.has(*CALCULUS) and line.has(*CALCULUS) and not forms.has_moments(line):
            return Step.REAL
        if not rest.is_Add and is_within(_without_means(rest), _without_means(skeleton(start))):
            return Step.REAL
        if skeleton(self._with_facts(difference(line, result))) == 0:
            is_added = {*terms_of(skeleton(result))} <= {*terms_of(skeleton(line))}
            return Step.NONE if is_added and rest.is_Add else Step.UNSURE
        bare = self.setting.terms._replace(facts=(), independent=())
        is_idle = setting_of(self.setting.given, bare).compare(line, result).equal
        is_its_own = names(line) - forms.MOMENTS.keys() <= names(sympy.Tuple(start, result))
        if is_idle:
            return Step.UNSURE if names(line) - names(result) - {"E"} else Step.NONE
        return Step.REAL if is_its_own else Step.UNSURE

    def _with_facts(self, formula: Any) -> Any:
        facts = [self.setting.plain(fact) for fact in self.setting.facts if fact.is_Equality]
        values = {skeleton(fact.lhs): fact.rhs for fact in facts}
        moments = filter(forms.is_moment, nodes(formula, AppliedUndef))
        known = {one: values[skeleton(one)] for one in moments if skeleton(one) in values}
        return forms.replaced(formula, known)

    def _prepares_the_next(self, line: Any) -> bool:
        """Something new is added and taken away, and each copy joins another term next."""
        after = self.formulas[self.formulas.index(line) + 1 :][:1]
        terms, wanted = sympy.Add.make_args(line), sympy.Add.make_args(after[0]) if after else ()
        built = [skeleton(term) for term in terms]
        pair = [one for one in built if -one in built]
        if len(pair) != 2 or len(terms) > 6 or {*pair} & set(map(skeleton, wanted)):
            return False
        own = [term for term in terms if skeleton(term) in pair]
        sums = [
            [sympy.Add(copy, term, evaluate=False) for term in terms if term not in own]
            for copy in own
        ]
        same = self.setting.compare
        return all(any(same(one, term).equal for one in some for term in wanted) for some in sums)

    def _dresses_up(self, other: Any, line: Any) -> bool:
        """On the way to a bound, a line may well be the bound less something that is not zero."""
        is_held = is_within(skeleton(other), skeleton(line))
        return is_held and not (self.is_bound and self.setting.compare(line, other).equal is False)

    def _is_about_the_start(self, line: Any) -> bool:
        """All that vanishes is equal. So the line must equal the start even where that does not."""
        if not self._looser_settings:
            return names(self.start) - forms.MOMENTS.keys() <= names(line)
        return any(one.compare(line, self.start).equal for one in self._looser_settings)

    @cached_property
    def _looser_settings(self) -> list[Setting]:
        """Each lacks one fact, or the independence, that makes the start vanish."""
        terms = self.setting.terms
        fewer = [tuple(one for one in terms.facts if one != fact) for fact in terms.facts]
        ways = [terms._replace(facts=facts) for facts in fewer]
        ways += [terms._replace(independent=())] if terms.independent else []
        settings = (setting_of(self.setting.given, way) for way in ways)
        return [one for one in settings if one.compare(self.start, sympy.S.Zero).equal is False]


def is_worked_out(line: Any, last: Any) -> bool:
    """As `x = 3·4 - 1` is in `x = 11`."""
    is_longer = _size(line) > _size(last) and not _leaves(last) <= _leaves(line)
    return is_longer and skeleton(line) == skeleton(last)


def _may_open_a_transpose(start: Any, line: Any) -> bool:
    """sympy writes a question's `(y - Xb)'` as `y' - b'X'`, so that step looks like none."""
    sums = (factor for factor in sympy.Mul.make_args(start) if factor.is_Add)
    is_opened = any(all(term.has(forms.Transpose) for term in one.args) for one in sums)
    is_still_closed = any(one.args[0].is_Add for one in nodes(line, forms.Transpose))
    return is_opened and not is_still_closed and skeleton(line) == skeleton(start)


def _keeps_a_part(line: Any, start: Any, result: Any) -> bool:
    """Of the start, which the result does not have."""
    ours, given, final = (
        {*sympy.preorder_traversal(skeleton(one))} for one in (line, start, result)
    )
    return any(part.args and part.free_symbols and not part.is_Mul for part in ours & given - final)


def _is_about_to_cancel(line: Any, start: Any, result: Any) -> bool:
    """It is a product with factors of the start, which the result has fewer of."""

    def factors(formula: Any) -> Counter[Any]:
        parts = sympy.Mul.make_args(formula)
        if len(parts) == 1:
            return Counter([skeleton(formula)] if not formula.is_number else [])
        return sum(map(factors, parts), Counter())

    given = {*sympy.preorder_traversal(skeleton(start)), skeleton(forms.Identity(forms.ANY_SIZE))}
    return bool(line.is_Mul and given & set(factors(line) - factors(result)))


def _is_uncollected(line: Any, last: Any) -> bool:
    """As `a - 2b + b` is for `a - b`. Honest terms that cancel look just like padding."""

    def symbols(formula: Any) -> int:
        return sum(part.is_Symbol for part in sympy.preorder_traversal(formula))

    return skeleton(line) == skeleton(last) and symbols(line) > symbols(last)


def _is_foreign(line: Any, start: Any, result: Any) -> bool:
    """It has a function, such as a sine, that nothing in the question calls for."""
    waves = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh)
    return bool(line.has(*waves) and not sympy.Tuple(start, result).has(*waves))


def _moments(formula: Any) -> set[Any]:
    return set(filter(forms.is_moment, nodes(formula, AppliedUndef)))


def _without_means(formula: Any) -> Any:
    return formula.replace(lambda part: is_named(part, "E"), lambda part: part.args[0])


def _size(formula: Any) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))


def _leaves(formula: Any) -> set[Any]:
    return {part for part in sympy.preorder_traversal(formula) if not part.args}
