"""What a question says of its names: their shapes and ranges, which are random, and the facts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import sympy

from grader.compare.formula.domain import Domain, from_set
from grader.compare.formula.names import (
    UNKNOWN,
    coordinates,
    counters,
    is_phase,
    names,
    nodes,
    owner,
)
from grader.compare.formula.ranges import domains_of
from grader.compare.worlds import forms

# The last three hold of nearly every matrix.
_PROPERTIES = (
    "symmetric",
    "positive_definite",
    "diagonal",
    "invertible",
    "fullrank",
    "real_elements",
)


class Plan:
    def __init__(
        self,
        given: Any,
        facts: Sequence[Any],
        random: Collection[str],
        independent: Sequence[Collection[str]],
        domain: Mapping[str, Any],
        unknown: str,
    ) -> None:
        """`given` is the reference or the start. `unknown` is what an equation is solved for."""
        everything = sympy.Tuple(given, *facts)
        self.shapes = forms.shapes_in(everything)
        self.unknown, self.independent = unknown, independent
        self.properties: dict[str, set[str]] = {name: set() for name in self.shapes}
        self.definitions: dict[str, Any] = {}
        self.abbreviations: dict[str, Any] = {}  # such as "m(X)", with what it stands for
        self.equations: list[Any] = []
        self.conditions: list[Any] = []
        self.random = {*random, *(one.name for one in forms.random_symbols_in(everything))}
        self.has_chance = bool(self.random)
        self.has_branches = given.has(sympy.Min, sympy.Max, sympy.Piecewise)
        statements = [
            forms.plain_form(one, self.shapes) for one in facts if not self._is_noted(one)
        ]
        sizes = [size for shape in self.shapes.values() for size in shape]
        whole = sympy.Tuple(forms.plain_form(given, self.shapes), *statements, *sizes)
        self.sizes = [name for name in coordinates(whole) if name in _sizes(whole, sizes)]
        self.indices = {
            name
            for one in nodes(whole, sympy.Indexed)
            for index in one.indices
            for name in names(index)
        }
        self.indices -= {*self.sizes, *self.random}
        self.limits = [
            limit for one in nodes(whole, (sympy.Sum, sympy.Product)) for limit in one.limits
        ]
        self.sequences = {one.base.name: len(one.indices) for one in nodes(whole, sympy.Indexed)}
        self.places = [
            int(index)
            for one in nodes(whole, sympy.Indexed)
            for index in one.indices
            if index.is_Integer
        ]
        self.functions = {one.name for one in nodes(whole, UNKNOWN[0]) if not forms.is_moment(one)}
        found = domains_of(whole, whole, domain)
        self.domains: dict[str, Domain] = {
            owner(name): one for name, one in found.items() if not is_phase(name)
        }
        self.domains = {
            name: one for name, one in self.domains.items() if name not in self._moments(whole)
        }
        for name in (
            self.random - self.domains.keys()
        ):  # an answer may use it, though the question does not
            self.domains[name] = from_set(domain.get(name, sympy.Reals))
        self.domains.pop(forms.ANY_SIZE.name, None)
        for statement in statements:
            self._learn(statement)
        # Were the t of E(exp(tX)) = ... solved for, 0 would do, and make everything equal.
        moments = filter(forms.is_moment, nodes(sympy.Tuple(*self.equations), UNKNOWN[0]))
        self.inside_moments = names(sympy.Tuple(*moments))
        self.responses = self._responses()

    def free_indices(self, formula: Any) -> list[str]:
        return sorted(names(formula) & self.indices)

    def moments_of(self, name: str) -> Iterator[tuple[str, list[str], Any]]:
        """Of each fact such as E(x[i]) = m: "E" or "Var", the indices, and the value."""
        for left, right in (way for one in self.equations for way in (one.args, one.args[::-1])):
            is_plain = forms.is_moment(left) and left.name in ("E", "Var") and len(left.args) == 1
            inside = left.args[0] if is_plain and not names(right) & self.random else sympy.S.Zero
            if isinstance(inside, sympy.Indexed) and inside.base.name == name:
                if all(str(index) in self.indices for index in inside.indices):
                    yield left.name, list(map(str, inside.indices)), right
            elif str(inside) == name:
                yield left.name, [], right

    def _responses(self) -> dict[str, list[str]]:
        """For a fact such as E(V | U) = a + bU: V, with the symbols by which its values shift."""
        plain = self.random - self.sequences.keys() - self.shapes.keys() - self.definitions.keys()
        found = {}
        for moment in filter(forms.is_moment, nodes(sympy.Tuple(*self.equations), UNKNOWN[0])):
            given = names(sympy.Tuple(*moment.args[forms.MOMENTS[moment.name] :])) & plain
            for name in names(moment.args[0]) & plain - given if given else ():
                is_free = not any(name in group for group in self.independent)
                if is_free and not self.domains[name].discrete:
                    found[name] = sorted(given)
        return found

    def hides_a_cause(self, formula: Any) -> bool:
        """Whether it is conditional on a response, whose value gives away what shifted it."""
        moments = filter(forms.is_moment, nodes(formula, UNKNOWN[0]))
        given = (names(sympy.Tuple(*one.args[forms.MOMENTS[one.name] :])) for one in moments)
        return any(one & self.responses.keys() for one in given)

    @staticmethod
    def _moments(whole: Any) -> set[str]:
        return {one.name for one in nodes(whole, UNKNOWN[0]) if forms.is_moment(one)}

    def _is_noted(self, fact: Any) -> bool:
        """Whether it is one such as `Q.symmetric(S)`."""
        if not isinstance(fact, sympy.AppliedPredicate):
            return False
        name, subject = str(fact.function.name), fact.arguments[0]
        if name not in _PROPERTIES or str(subject) not in self.shapes:
            raise TypeError(f"Write {fact} as an equation or an inequality, or as a domain.")
        self.properties[str(subject)].add(name)
        return True

    def _learn(self, fact: Any) -> None:
        if not fact.is_Equality:
            self.conditions.append(fact)
            return
        for left, right in (fact.args, fact.args[::-1]):
            if left.is_Symbol and self._may_define(left.name, right):
                self.definitions[left.name] = right
                return
            is_function = isinstance(left, UNKNOWN[0]) and not forms.is_moment(left)
            if is_function and left.name not in names(right) and not self.free_indices(left):
                self.abbreviations[str(left)] = right
                return
        self.equations.append(fact)

    def _may_define(self, name: str, value: Any) -> bool:
        reached = names(value)
        for _ in self.definitions:
            reached = reached.union(
                *(names(self.definitions[one]) for one in reached & self.definitions.keys())
            )
        is_taken = name in (*self.definitions, *self.sizes, *reached, self.unknown)
        is_alike = forms.varies(value, self.random) == (name in self.random)
        is_plain = not self.properties.get(name) and not self.free_indices(value)
        return is_alike and is_plain and not is_taken


def _sizes(whole: Any, of_matrices: Sequence[Any]) -> set[str]:
    filled = nodes(whole, (forms.Identity, forms.OneMatrix))
    sizes = [*of_matrices, *(size for one in filled for size in one.args)]
    return counters(whole).union(*map(names, sizes)) - {forms.ANY_SIZE.name}
