"""All that a question says of its names, and the comparison of formulas in that light."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import mpmath
import sympy
from sympy.core.function import AppliedUndef

from grader.compare.conditions.algebra import SYMPY_ERRORS, require_moderate
from grader.compare.conditions.facts import Facts
from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import UNKNOWN, names, nodes, unknown_name
from grader.compare.formula.verdict import Comparison
from grader.compare.typed import Text, Vocabulary
from grader.compare.worlds import Worlds, arrays, forms
from grader.compare.worlds.plan import Plan

UNSAID_CHANCE = "The check uses E, Var or Cov, and does not say with `random=` what is random."
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonzero": "!="}

# Becomes true when a check uses E, Var or Cov without `random=`. `verify` looks at it.
unsaid_chance: list[bool] = []


class Terms(NamedTuple):
    """The options that the assertions share, in a form that can be a key."""

    domain: tuple[tuple[str, Any], ...] = ()
    facts: tuple[Any, ...] = ()
    random: frozenset[str] | None = None  # None if the check has not said
    independent: tuple[frozenset[str], ...] = ()
    names: tuple[Any, ...] = ()  # that an answer may use, though the question itself does not
    unknown: str = ""  # that is solved for


def terms_of(
    domain: Mapping[Any, Any] | None,
    facts: Sequence[Any],
    random: Collection[Any] | None,
    independent: Sequence[Collection[Any]],
    more_names: Iterable[Any],
) -> Terms:
    if not all(isinstance(group, list | tuple | set | frozenset) for group in independent):
        raise TypeError("`independent` is a list of groups, such as [[U, V]].")
    groups = tuple(frozenset(map(_name, group)) for group in independent)
    if not all(group <= set(map(_name, random or ())) for group in groups):
        raise TypeError("All that is `independent` must be among `random`.")
    parts = [part for fact in facts for part in sympy.And.make_args(sympy.sympify(fact))]
    if sympy.false in parts:
        raise TypeError("sympy has made a fact into False. Give its `Eq` evaluate=False.")
    drawn = [one for one in random or () if isinstance(one, sympy.Symbol | sympy.MatrixSymbol)]
    return Terms(
        tuple((str(name), allowed) for name, allowed in (domain or {}).items()),
        tuple(map(_as_relation, parts)),
        None if random is None else frozenset(map(_name, random)),
        groups,
        (*more_names, *drawn),
    )


def _name(one: Any) -> str:
    return unknown_name(one) if isinstance(one, UNKNOWN) else str(one)


def _as_relation(fact: Any) -> Any:
    """`Q.positive(x)` is `x > 0`."""
    if isinstance(fact, sympy.AppliedPredicate) and str(fact.function.name) in _SIGNS:
        return sympy.Rel(fact.arguments[0], 0, _SIGNS[str(fact.function.name)])
    return fact


def _is_about_a_sample(formula: Any) -> bool:
    """Worlds are quicker for those, and do not mind a sum of squares as a divisor."""
    return bool(formula.has(sympy.Indexed) and formula.has(sympy.Sum, sympy.Product))


class Setting:
    """Get one from `setting_of`. Its methods take formulas that `plain` has given."""

    def __init__(self, given: Any, terms: Terms, used: tuple[Any, ...]) -> None:
        self.given, self.terms, self._used = given, terms, used
        self.facts = [fact for fact in terms.facts if not fact.has(sympy.Wild)]
        self.everything = sympy.Tuple(given, *self.facts)
        self.shapes = forms.shapes_in(sympy.Tuple(*used)) | forms.shapes_in(self.everything)
        own = forms.random_symbols_in(self.everything)
        self.random = {*(terms.random or ()), *(one.name for one in own)}
        self.has_moments = forms.has_moments(self.plain(self.everything))
        self.is_chance_unsaid = self.has_moments and terms.random is None and not self.random
        self._facts_need_worlds = self._needs_worlds(self.plain(sympy.Tuple(*self.facts)))

    def plain(self, formula: Any) -> Any:
        return forms.plain_form(formula, self.shapes)

    @property
    def laws(self) -> list[Any]:
        """The facts that hold whatever stands for their `Wild`s."""
        return [self.plain(fact) for fact in self.terms.facts if fact.has(sympy.Wild)]

    @property
    def parameters(self) -> set[str]:
        """The names that are neither random nor fixed at a number by a fact."""
        fixed = (fact.lhs for fact in self.facts if fact.is_Equality and fact.rhs.is_number)
        terms = [one for one in nodes(self.everything, sympy.Indexed) if _name(one) in self.random]
        free = {_name(one) for one in self.everything.free_symbols}
        places = {index.name for one in terms for index in one.indices if index.is_Symbol}
        return free - self.random - set(map(str, fixed)) - places

    @property
    def has_figures(self) -> bool:
        """Whether a fact gives a number, so that the symbols may drop out of the result."""
        equations = (fact for fact in self.facts if fact.is_Equality)
        return any(fact.rhs.is_number and fact.rhs not in (0, 1) for fact in equations)

    def vocabulary(self, text: str) -> Vocabulary:
        more = {str(getattr(one, "name", one)): one for one in self.terms.names[::-1]}
        more |= text.names if isinstance(text, Text) else {}
        known = {
            one.name: one for one in nodes(self.everything, (sympy.Symbol, sympy.MatrixSymbol))
        }
        estimate = f"{self.terms.unknown}_hat"  # as the last line may call the unknown
        if self.terms.unknown in known and estimate not in known:
            more.setdefault(estimate, known[self.terms.unknown])
        return Vocabulary(self.everything, more, has_chance=bool(self.random or self.has_moments))

    def with_names_of(self, formulas: Iterable[Any], more: Iterable[Any] = ()) -> "Setting":
        """An answer may use a matrix that the question does not. `more` has others' shapes."""
        whole = sympy.Tuple(*formulas)
        known = sympy.Tuple(whole, *self.terms.names, *more)
        matrices = {one.name: one for one in nodes(known, sympy.MatrixSymbol)}
        wanted = forms.shapes_in(whole).keys() - self.shapes.keys()
        used = tuple(matrices.get(name, forms.matrix(name)) for name in sorted(wanted))
        return setting_of(self.given, self.terms, used) if used else self

    def needs_worlds(self, *formulas: Any) -> bool:
        return self._facts_need_worlds or any(map(self._needs_worlds, formulas))

    def compare(self, line: Any, before: Any, *, ties: bool = True) -> Comparison:
        """Without `ties`, the two sides of an event are taken never to be equal."""
        return self.despite_laws(self._compare(line, before, ties), line, before)

    def despite_laws(self, verdict: Comparison, *formulas: Any) -> Comparison:
        """A law about an unknown function is not kept where a counterexample is sought."""
        if verdict.equal is not False or verdict.fault:
            return verdict
        functions = {one.name for one in nodes(sympy.Tuple(*self.laws), AppliedUndef)}
        is_bound = (functions - forms.MOMENTS.keys()) & names(sympy.Tuple(*formulas))
        return Comparison(None) if is_bound else verdict

    def agrees_at_any_total(self, line: Any, before: Any) -> bool:
        """A stand-in for a sample may never come near a bound on its sum."""
        sums = {*nodes(sympy.Tuple(line, before), sympy.Sum)}
        bases = {_name(one) for one in nodes(sympy.Tuple(*sums), sympy.Indexed)}
        domain = dict(self.terms.domain)
        are_counts = all(
            name in domain and domain[name].is_subset(sympy.Integers) for name in bases
        )
        total = sympy.Symbol("total′", integer=are_counts or None)
        own, other = (forms.replaced(one, dict.fromkeys(sums, total)) for one in (line, before))
        return bool(Facts(other, self.facts, domain, "").compare(own, other).equal)

    def _compare(self, line: Any, before: Any, ties: bool) -> Comparison:
        try:
            require_moderate(line)
            if self.needs_worlds(line, before):
                with mpmath.workprec(arrays.BITS):
                    return self._worlds.compare(line, before, ties=ties)
            if _is_about_a_sample(sympy.Tuple(line, before, *self.facts)):
                with mpmath.workprec(arrays.BITS), suppress(GaveUp):
                    verdict = self._worlds.compare(line, before)
                    if verdict.equal is not None:
                        return verdict
            return self._scalar_facts.compare(line, before)
        except (GaveUp, *SYMPY_ERRORS):
            return Comparison(None)

    def holds(self, statement: Any) -> Comparison:
        """Whether it is true whenever the facts are."""
        if not self.needs_worlds(statement):
            return self.compare(statement, sympy.true)
        try:
            require_moderate(statement)
            with mpmath.workprec(arrays.BITS):
                return self.despite_laws(self._worlds.counterexample(statement), statement)
        except (GaveUp, *SYMPY_ERRORS):
            return Comparison(None)

    def varies(self, formula: Any) -> bool:
        """Whether it is seen to depend on its symbols, other than one that is solved for."""
        if self.needs_worlds(formula) or formula.has(sympy.Indexed):
            with mpmath.workprec(arrays.BITS), suppress(GaveUp, *SYMPY_ERRORS):
                return self._worlds.varies(formula)
            return False
        return self._compared_elsewhere(formula).equal is False

    def cancels(self, formula: Any) -> bool:
        """Whether its symbols are seen to make no difference."""
        return bool(self._compared_elsewhere(formula).equal)

    def _compared_elsewhere(self, formula: Any) -> Comparison:
        unknown = self.terms.unknown.partition("**")[0]
        defining = (one for one in self.facts if one.is_Equality and one.lhs.is_Symbol)
        formula = forms.replaced(formula, {one.lhs: self.plain(one.rhs) for one in defining})
        others = [one for one in sympy.ordered(formula.free_symbols) if str(one) != unknown]
        changed = formula.subs({one: one / (2 + place) for place, one in enumerate(others)})
        return self.compare(changed, formula)

    def is_open(self, formula: Any) -> bool:
        """Whether it has a sum, an integral, a derivative, or a moment of something random."""
        moments = filter(forms.is_moment, sympy.preorder_traversal(formula))
        has_chance = any(names(one) & self.random for one in moments)
        return has_chance or bool(formula.has(sympy.Sum, sympy.Integral, sympy.Derivative))

    def _needs_worlds(self, formula: Any) -> bool:
        return forms.has_matrices(formula) or bool(self.random and forms.has_moments(formula))

    @cached_property
    def _scalar_facts(self) -> Facts:
        return Facts(self.given, self.facts, dict(self.terms.domain), self.terms.unknown)

    @cached_property
    def _worlds(self) -> Worlds:
        terms, given = self.terms, sympy.Tuple(self.given, *self._used)
        domain = dict(terms.domain)
        return Worlds(
            Plan(given, self.facts, self.random, terms.independent, domain, terms.unknown)
        )

    def check(self) -> None:
        """A fault in what the check has said must not pass for a doubt about the answer."""
        if self.is_chance_unsaid:
            unsaid_chance[:] = [True]
        if self.needs_worlds(self.plain(self.given)):
            with mpmath.workprec(arrays.BITS):
                _ = self._worlds


@lru_cache(maxsize=128, typed=True)
def setting_of(given: Any, terms: Terms, used: tuple[Any, ...] = ()) -> Setting:
    """`given` is the reference or the start. The worlds that it draws serve every student."""
    return Setting(given, terms, used)
