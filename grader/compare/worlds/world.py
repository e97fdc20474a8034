"""One choice of all in a question: sizes, numbers, small matrices and a joint distribution."""

import copy
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import permutations, product
from math import inf, prod
from typing import Any

import numpy as np
import sympy

from grader.compare.formula.ball import ZERO, Ball, GaveUp, Undefined, ball
from grader.compare.formula.domain import ComplexDomain, Domain, from_set
from grader.compare.formula.unknowns import stand_in
from grader.compare.worlds import arrays, chance
from grader.compare.worlds.arrays import Array
from grader.compare.worlds.plan import Plan

MAX_OUTCOMES = 800
RARE = 1e-6
LEAST = 0.002  # of a scale or a weight
_ATOMS = ((4, 2), (3, 4), (2, inf))  # the values of each variable, among at most so many
_HALVES = [Fraction(n, 2) for n in range(-4, 7)]

Variable = tuple[str, tuple[int, ...]]  # a random symbol, or one term of a random sequence
# A kind of number that makes up a world, and what it belongs to. They are solved for in this order.
SMALL_TURNS = 12
Knob = tuple[str, Any]
KINDS = ("number", "ties", "placement", "response", "weights", "entries")


class World:
    def __init__(self, plan: Plan, turn: int) -> None:
        """Those of even turns have round numbers, which meet ties and are easy to follow."""
        self.plan, self.turn, self.is_round = plan, turn, turn % 2 == 0
        if any(isinstance(domain, ComplexDomain) for domain in plan.domains.values()):
            raise GaveUp
        self.sizes = self._sizes()
        ends = [self.size(end) for _, *both in plan.limits for end in both if self._is_sized(end)]
        ends = [*ends, *plan.places] if ends else [1, 3, *plan.places]
        self.places = range(min(ends), max(ends) + 1)
        self.variables = self._variables()
        self.pinned: dict[Variable, Any] = {}
        self.knobs: dict[Knob, Array] = {}
        for name in plan.domains.keys() - plan.random - plan.definitions.keys() - plan.functions:
            self._draw_constant(name)
        self.atoms = {one: self._draw_variable(one) for one in self.variables}
        self._counts = [len(self.knobs["weights", one]) for one in self.variables]
        if prod(self._counts) > MAX_OUTCOMES:
            raise Undefined
        for name, causes in plan.responses.items():
            count = prod(self._counts[self.variables.index((one, ()))] for one in causes)
            self.knobs["response", (name, ())] = arrays.of_numbers([[0] * count, [1] * count])
        if len(self.variables) > 1 and list(range(len(self.variables))) not in self._groups:
            self._draw_ties()

    def with_knobs(self, knobs: dict[Knob, Array]) -> "World":
        other = copy.copy(self)
        other.knobs = self.knobs | knobs
        if any(kind in ("weights", "ties") for kind, _ in knobs):
            vars(other).pop("chances", None)
        return other

    def with_rare_value(self, variable: Variable, value: Any) -> "World":
        """The variable's first value becomes this one, and so rare that it hardly moves a mean."""
        other = copy.copy(self)
        other.pinned = self.pinned | {variable: value}
        vars(other).pop("chances", None)
        return other

    def weights_of(self, variable: Variable) -> Array:
        weights = self.knobs["weights", variable].copy()
        weights[0] *= RARE / (1 + self.pinned[variable] ** 2) if variable in self.pinned else 1
        return weights / weights.sum()

    def size(self, formula: Any) -> int:
        value = sympy.sympify(formula).xreplace(
            {one: self.sizes[one.name] for one in formula.free_symbols}
        )
        if value != int(value) or abs(value) > 30:
            raise GaveUp
        return int(value)

    # The values of names.

    def variable(self, name: str) -> Array:
        if (name, ()) in self.atoms:
            return self._by_outcome((name, ()))
        if ("number", name) in self.knobs:
            return self.knobs["number", name]
        if ("entries", name) in self.knobs:
            return self._with_properties(name, self.knobs["entries", name])
        return arrays.number(self._fixed(name))

    def term(self, name: str, indices: tuple[int, ...]) -> Array:
        if (name, indices) in self.atoms:
            return self._by_outcome((name, indices))
        if name in self.plan.random:
            raise GaveUp
        if ("entries", name) in self.knobs and len(indices) == 1 and indices[0] in self.places:
            return arrays.number(self.knobs["entries", name][self.places.index(indices[0])])
        return arrays.number(self._chance(name, indices).choice(self._domain(name).generic))

    def applied(self, name: str, arguments: Sequence[Array]) -> Array:
        """An unknown function is a wave. A random one is another wave in each outcome."""
        domain = self._domain(name)
        ends = [ball(one) for one in self._chance(name).choices(domain.generic, k=2)]
        phase = self.variable(name) if name in self.plan.random else arrays.number(self.turn)

        def at(phase: Any, *values: Any) -> Any:
            inputs = [Ball(value, ZERO) for value in values]
            choices = domain.generic if domain.discrete else ()
            return stand_in(name, [*ends, Ball(phase, ZERO)], inputs, choices).value

        return arrays.entrywise(at, [phase, *arguments])

    def mean(self, value: Array, given: Sequence[Array]) -> Array:
        return value if len(value) == 1 else chance.conditional_mean(value, self.chances, given)

    @cached_property
    def chances(self) -> Array:
        weights = list(map(self.weights_of, self.variables))
        ties = self.knobs.get(("ties", ""))
        return chance.joint(weights, ties, self._groups).reshape(-1, 1, 1)

    def is_within_ranges(self) -> bool:
        """After some of its knobs have been turned."""
        for name, domain in self.plan.domains.items():
            if domain.condition is sympy.true:
                continue
            own = [self._by_outcome(one) for one in self.variables if one[0] == name]
            own += [self.knobs[kind, name] for kind in KINDS if (kind, name) in self.knobs]
            values = (value for array in own for value in array.flat)
            if not all(domain.holds(Ball(one, ZERO)) for one in values):
                return False
        # A variable that had shrunk to a constant would make false identities true.
        spreads = [
            self.knobs[knob][1] for knob in self.knobs if knob[0] in ("placement", "response")
        ]
        is_spread = all(abs(scale) > LEAST for scales in spreads for scale in np.ravel(scales))
        return is_spread and all(min(self.knobs["weights", one]) > LEAST for one in self.variables)

    def outcome_of(self, variable: Variable) -> Any:
        """Its value in the last outcome."""
        return self._by_outcome(variable).flat[-1]

    def outcome(self, number: int) -> Iterator[tuple[str, Array]]:
        for name, indices in self.variables:
            yield (
                name + (str(list(indices)) if indices else ""),
                self._by_outcome((name, indices))[number],
            )

    # Drawing it.

    def _chance(self, *about: object) -> random.Random:
        return random.Random(repr((self.turn, about)))

    def _domain(self, name: str) -> Domain:
        return self.plan.domains.get(name) or from_set(sympy.Reals)

    def _is_sized(self, formula: Any) -> bool:
        return all(one.name in self.sizes for one in formula.free_symbols)

    def _sizes(self) -> dict[str, int]:
        """All differ, so that only the right shapes fit. The first has more rows than columns."""
        names = self.plan.sizes
        pool = range(2, 2 + max(3, len(names)))
        orders = list(permutations(pool, len(names))) if len(names) < 6 else [tuple(pool)]
        orders.sort(
            key=lambda order: (
                sum(order) if len(names) > 1 else order != (3,),
                [-one for one in order],
            )
        )
        order = orders[(self.turn + self.turn // 6) % len(orders)]
        if self.turn >= SMALL_TURNS:  # for facts such as n > p + 1, which few small sizes keep
            order = tuple(size + (size == max(order)) * (1 + self.turn % 3) for size in order)
        sizes = dict(zip(names, order, strict=True))
        for name, size in sizes.items():
            if not self._domain(name).holds(ball(size)):
                allowed = [one for one in range(1, 9) if self._domain(name).holds(ball(one))]
                if not allowed:
                    raise GaveUp
                sizes[name] = allowed[self.turn % len(allowed[:3])]
        return sizes

    def _variables(self) -> list[Variable]:
        plan = self.plan
        names = sorted(plan.random - plan.definitions.keys())
        return [
            (name, indices)
            for name in names
            for indices in product(self.places, repeat=plan.sequences.get(name, 0))
        ]

    @cached_property
    def _groups(self) -> list[list[int]]:
        return [
            [axis for axis, (name, _) in enumerate(self.variables) if name in group]
            for group in self.plan.independent
        ]

    def _fixed(self, name: str) -> Any:
        if name in self.sizes:
            return self.sizes[name]
        domain, own = self._domain(name), self._chance(name)
        if name in self.plan.indices:
            return own.choice(self.places)
        pool = [one for one in domain.round if abs(one) <= 5] if self.is_round else domain.generic
        return own.choice([one for one in pool if abs(one) <= 5] or domain.generic)

    def _draw_constant(self, name: str) -> None:
        domain, own = self._domain(name), self._chance(name)
        if name in self.plan.shapes:
            self.knobs["entries", name] = self._matrix(name, own)[None]
        elif name in self.plan.sequences and not domain.discrete:
            self.knobs["entries", name] = arrays.of_numbers(
                own.choices(domain.generic, k=len(self.places))
            )
        elif not (domain.discrete or name in self.sizes or name in self.plan.indices):
            self.knobs["number", name] = arrays.number(self._fixed(name))

    def _matrix(self, name: str, own: random.Random) -> Array:
        rows, columns = map(self.size, self.plan.shapes[name])
        if min(rows, columns) < 1:
            raise Undefined
        pool = (-2, -1, 1, 2, 3) if self.is_round else [Fraction(n, 97) for n in range(-199, 200)]
        entries = arrays.of_numbers([own.choices(pool, k=columns) for _ in range(rows)])
        if self.plan.has_branches and not self.is_round:  # one may be for small or large norms
            return entries * own.choice((1, 16, 0.0625))
        return entries

    def _with_properties(self, name: str, entries: Array) -> Array:
        properties = self.plan.properties.get(name, set())
        if "diagonal" in properties:
            entries = entries * np.eye(entries.shape[1], dtype=int)
        if "positive_definite" in properties:
            return entries @ arrays.transposed(entries) + np.eye(entries.shape[1], dtype=int)
        return entries + arrays.transposed(entries) if "symmetric" in properties else entries

    def _draw_variable(self, variable: Variable) -> Array:
        """Returns its values. They lie on a grid, so that sums of variables can tie."""
        name, own = variable[0], self._chance(variable)
        domain = self._domain(name)
        count = next(n for n, most in _ATOMS if len(self.variables) <= most)
        if not variable[1]:
            count = max(count, 3)  # with two values, every function of it would be linear
        if name in self.plan.shapes:
            count = self._matrix(name, own).size + 3  # or else its covariance would be singular
            atoms = self.knobs["entries", variable] = np.array(
                [self._matrix(name, own) for _ in range(count)]
            )
        else:
            grid = [one for one in _HALVES if domain.holds(ball(one)) and (one or self.is_round)]
            is_enough = len(grid) >= count and (self.is_round or self.turn % 4 == 3)
            pool = (
                grid
                if is_enough
                else sorted(domain.generic, key=abs)[: max(count, len(domain.generic) // 2)]
            )
            values = own.sample(pool, min(count, len(pool)))
            is_mirrored = self.turn % 4 == 2 and count > 2 and -values[0] in set(pool) - {*values}
            values[-1] = -values[0] if is_mirrored else values[-1]  # so that X² does not tell X
            atoms = arrays.of_numbers(values).reshape(-1, 1, 1)
            if not domain.discrete:
                self.knobs["placement", variable] = arrays.of_numbers([0, 1])
        self.knobs["weights", variable] = (
            arrays.of_numbers([own.randrange(20, 100) for _ in atoms]) / 50
        )
        return atoms

    def _draw_ties(self) -> None:
        own = self._chance("ties")
        ties = arrays.of_numbers([own.randrange(-90, 91) for _ in range(prod(self._counts))]) / 100
        self.knobs["ties", ""] = ties.reshape(self._counts)
        self.loosen_ties()

    def loosen_ties(self) -> None:
        """Until they leave every outcome a chance."""
        while ("ties", "") in self.knobs:
            try:
                if self.chances.size:
                    return
            except Undefined:
                self.knobs = self.knobs | {("ties", ""): self.knobs["ties", ""] / 2}

    def _placed(self, variable: Variable) -> Array:
        if ("placement", variable) not in self.knobs:
            return self.knobs.get(("entries", variable), self.atoms[variable])
        shift, scale = self.knobs["placement", variable]
        return self.atoms[variable] * scale + shift

    def _by_outcome(self, variable: Variable) -> Array:
        places = np.indices(self._counts).reshape(len(self._counts), -1)
        placed = self._placed(variable).copy()
        placed[0] = self.pinned.get(variable, placed[0])
        values = placed[places[self.variables.index(variable)]]
        if ("response", variable) not in self.knobs:
            return values
        axes = [self.variables.index((one, ())) for one in self.plan.responses[variable[0]]]
        cases = np.ravel_multi_index(tuple(places[axes]), [self._counts[axis] for axis in axes])
        shift, scale = self.knobs["response", variable][:, cases, None, None]
        return values * scale + shift
