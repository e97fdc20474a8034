"""Whether two formulas with matrices or expectations agree.

They are worked out, to many digits, in several small worlds in which the question's facts hold. One
real difference refutes; agreement in enough of them confirms; anything else is undecided.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import combinations, islice, product
from math import prod
from typing import Any

import numpy as np
import sympy
from mpmath import mpf

from grader.compare.formula.ball import ZERO, Ball, GaveUp, Undefined
from grader.compare.formula.names import is_statement, names, nodes
from grader.compare.formula.verdict import Comparison
from grader.compare.worlds import arrays, forms, shapes, solving, tails
from grader.compare.worlds.arrays import TINY, Array
from grader.compare.worlds.plan import Plan
from grader.compare.worlds.values import value_of
from grader.compare.worlds.world import SMALL_TURNS, Variable, World

TRIED = 60
MAX_KEPT = 256
NEEDED, WANTED = 3, 4
WANTED_WITH_CASES = 16  # where a value depends on a sign or on an event
_CASES = (
    sympy.Abs,
    sympy.sign,
    sympy.Min,
    sympy.Max,
    sympy.Piecewise,
    sympy.floor,
    sympy.ceiling,
    sympy.Rel,
)
_ROUGHLY = mpf("1e-11")  # where a float came out of arithmetic


class Worlds:
    """Those of one question. Each is drawn when it is first needed. Use it at `arrays.BITS`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._drawn: dict[int, World | None] = {}
        self._rare: dict[tuple[Any, ...], World | None] = {}
        self._solutions: dict[tuple[Any, ...], World | None] = {}
        # Students write the same lines, and lines have the same events.
        self._values = lru_cache(maxsize=MAX_KEPT)(self._compare_values)
        self._tails = lru_cache(maxsize=MAX_KEPT)(self._draw_tails)

    def __iter__(self) -> Iterator[World]:
        failures = 0
        for turn in range(TRIED):
            if turn not in self._drawn:
                self._drawn[turn] = self._draw(turn)
            if world := self._drawn[turn]:
                yield world
            failures = 0 if world else failures + 1
            if failures > (12 if self.plan.equations else TRIED):
                return

    def compare(self, answer: Any, reference: Any, *, ties: bool = True) -> Comparison:
        """Both are in plain form."""
        if is_statement(answer) != is_statement(reference):
            return Comparison(False)
        if fault := self._misfit(answer, reference):
            return Comparison(False, fault=fault)
        if answer == reference:
            return Comparison(True)
        try:
            if is_statement(answer):
                return self._statements(answer, reference)
            return self._values(answer, reference, ties)
        except GaveUp:
            return Comparison(None)

    def counterexample(self, statement: Any) -> Comparison:
        """True if it holds in every world that is drawn."""
        try:
            return self._values(statement, sympy.true)
        except GaveUp:
            return Comparison(None)

    def varies(self, formula: Any) -> bool:
        """Whether its value is seen to differ between worlds."""
        sizes = []
        for world in islice(self, WANTED):
            with suppress(GaveUp, Undefined):
                sizes.append(arrays.size_of(value_of(formula, world)))
        return any(abs(size - sizes[0]) > _ROUGHLY for size in sizes)

    def _misfit(self, answer: Any, reference: Any) -> str:
        try:
            right = shapes.shape_of(reference, self.plan.shapes)
        except shapes.Misfit:
            raise GaveUp from None
        try:
            own = shapes.shape_of(answer, self.plan.shapes)
        except shapes.Misfit as misfit:
            return str(misfit)
        if shapes.fit(own, right) or sympy.S.Zero in (answer, reference):
            return ""
        return f"is {shapes.in_words(own)}, where {shapes.in_words(right)} is needed"

    def _compare_values(self, answer: Any, reference: Any, ties: bool = True) -> Comparison:
        in_one = partial(_in_one if ties else _unless_tied, answer, reference)
        both = sympy.Tuple(answer, reference)
        moments = filter(forms.is_moment, sympy.preorder_traversal(both))
        given = (part for one in moments for part in one.args[forms.MOMENTS[one.name] :])
        has_cases = both.has(*_CASES) or any(part.args for part in given)
        has_cases |= any(not one.exp.is_Integer for one in nodes(both, sympy.Pow))  # a root's sign
        wanted = WANTED_WITH_CASES if has_cases else WANTED
        support, gap = 0, Comparison(None)
        sizes: set[tuple[int, ...]] = set()  # of the worlds in which the two agree
        for world in self:
            own_sizes = tuple(world.sizes.values())
            if support >= wanted and own_sizes in sizes:
                continue
            found = in_one(world)
            if found.equal is False and not found.gap:
                return found
            gap = gap if gap.gap or not found.gap else found
            support += bool(found.equal)
            sizes |= {own_sizes} if found.equal else set()
            if support >= wanted and (_are_varied(sizes) or world.turn >= 2 * SMALL_TURNS):
                break
        for world in self._at_the_edges_of(both) if support else ():
            found = in_one(world)
            if found.equal is False and not found.gap:
                return found
        # An inverse is taken to exist, unless it never does.
        is_shown = support >= NEEDED and not self.plan.hides_a_cause(both)
        for world in islice(self, 1):
            is_shown &= len({tails.has_a_far_branch(one, world) for one in both}) == 1
        return Comparison(True) if is_shown else Comparison(None) if support else gap

    def _at_the_edges_of(self, formula: Any) -> Iterator[World]:
        for world in islice(self, 1, 2):
            if edges := frozenset(tails.edges_in(formula, world)):
                yield from self._tails(world, edges)

    def _draw_tails(self, world: World, unordered: frozenset[Any]) -> list[World]:
        edges = list(sympy.ordered(unordered))
        found: list[World] = []
        for variable in tails.variables_to_try(world):
            for far in ({}, *tails.far_values(edges, variable, world)):
                start = world
                for other, value in far.items():
                    start = start.with_rare_value(other, value)
                found += self._at_edges(edges, variable, start)
        return found

    def _at_edges(self, edges: list[Any], variable: Variable, world: World) -> Iterator[World]:
        # Making a value rare moves the mean, and the edges with it. So that comes first.
        base = self._with_rare_value(world, variable, world.outcome_of(variable)) or world
        kept = partial(self._with_rare_value, base, variable)
        yield from filter(None, map(kept, tails.values_to_try(edges, variable, base, kept)))

    def _with_rare_value(self, world: World, variable: Variable, value: Any) -> World | None:
        rare = world.with_rare_value(variable, value)
        key = (variable, *rare.pinned.items())
        if key not in self._rare:
            rare.loosen_ties()
            self._rare[key] = self._keeping_facts(rare)
        return self._rare[key]

    def _statements(self, line: Any, before: Any) -> Comparison:
        """Chance alone never meets an equation, so each is solved, and tried on and beside that."""
        systems = list(dict.fromkeys([*_systems(line), *_systems(before)]))
        support = dict.fromkeys(systems, 0)
        is_ordered = any(not one.is_Equality for one in nodes(sympy.Tuple(line, before), sympy.Rel))
        for count, world in enumerate(self):
            trials: list[tuple[Any, World | None]] = [(None, world)]
            for system in (one for one in systems if support[one] < NEEDED and count < 12):
                root = self._solution(world, system)
                trials.append((system, root))
                steps = (1e-6, -1e-6) if root and is_ordered else ()
                trials += [(None, solving.nudged(root, step)) for step in steps if root]
            for system, trial in trials:
                is_sound = trial and (system or trial is world or self._keeps_facts(trial))
                found = _in_one(line, before, trial) if trial and is_sound else Comparison(None)
                if found.equal is False and not found.gap:
                    return found
                if found.equal and system:
                    support[system] += 1
            if min(support.values(), default=NEEDED) >= NEEDED and (count >= 12 or not is_ordered):
                return Comparison(True)
        return Comparison(None)

    def _draw(self, turn: int) -> World | None:
        try:
            return self._keeping_facts(World(self.plan, turn))
        except Undefined:
            return None

    def _keeping_facts(self, drawn: World) -> World | None:
        world: World | None = drawn
        try:
            if self.plan.equations:
                gaps = partial(self._gaps, self.plan.equations)
                world = solving.solved(solving.standardised(drawn), gaps, self.plan.inside_moments)
        except Undefined:
            return None
        return world if world and self._keeps_facts(world) else None

    def _solution(self, world: World, system: tuple[Any, ...]) -> World | None:
        key = (world.turn, *system)
        if key not in self._solutions:
            if len(self._solutions) > 2000:
                self._solutions.clear()
            try:
                root = solving.solved(world, partial(self._gaps, [*system, *self.plan.equations]))
                self._solutions[key] = root if root and self._keeps_facts(root) else None
            except Undefined:
                self._solutions[key] = None
        return self._solutions[key]

    def _gaps(self, relations: Sequence[Any], world: World) -> Array:
        gaps = [
            arrays.difference(*(value_of(side, world, bound) for side in relation.args))
            for relation in relations
            for bound in self._index_values(relation, world)
        ]
        return np.concatenate([np.asarray(gap).ravel() for gap in gaps])

    def _keeps_facts(self, world: World) -> bool:
        plan = self.plan
        try:
            for name in plan.definitions.keys() & plan.domains.keys() - plan.shapes.keys():
                values = value_of(sympy.Symbol(name), world).flat
                if not all(plan.domains[name].holds(Ball(one, ZERO)) for one in values):
                    return False
            return world.is_within_ranges() and all(
                min(value_of(fact, world, bound).flat)
                for fact in (*plan.conditions, *plan.equations)
                for bound in self._index_values(fact, world)
            )
        except Undefined:
            return False

    def _index_values(self, fact: Any, world: World) -> list[dict[str, Array]]:
        """A fact about x[i] holds for every index, and one about x[i] and x[j] for any two."""
        free = self.plan.free_indices(fact)
        choices = (
            one for one in product(world.places, repeat=len(free)) if len(set(one)) == len(one)
        )
        return [dict(zip(free, map(arrays.number, choice), strict=True)) for choice in choices]


def _are_varied(sizes: set[tuple[int, ...]]) -> bool:
    """Each size has had two values, and so has the difference between any two."""
    columns = list(zip(*sizes, strict=True))
    gaps = [np.subtract(*two).tolist() for two in combinations(columns, 2)]
    return all(len(set(values)) > 1 for values in (*columns, *gaps))


def _systems(statement: Any) -> list[tuple[Any, ...]]:
    """The relations on whose boundary its truth may change. Joint equations are solved together."""
    if statement.is_Relational:
        return [(sympy.Eq(*statement.args, evaluate=False),)]
    if not isinstance(statement, sympy.And):
        return [system for part in statement.args for system in _systems(part)]
    joint = tuple(part for part in statement.args if part.is_Equality)
    others = [one for part in statement.args if not part.is_Equality for one in _systems(part)]
    return [joint, *others] if joint else others


def _in_one(answer: Any, reference: Any, world: World) -> Comparison:
    try:
        right = value_of(reference, world)
    except Undefined:
        return Comparison(None)
    try:
        got = value_of(answer, world)
    except Undefined:
        return _refutation(answer, reference, world, None, right)
    units = (_unit(one, world) for one in (answer, reference) if one != 0)
    size = max(min(1, max(units, default=1)), arrays.size_of(got), arrays.size_of(right))
    gap = arrays.size_of(arrays.difference(got, right)) / size
    if gap <= (_ROUGHLY if _is_rough(answer) or _is_rough(reference) else TINY):
        return Comparison(True)
    # A rare value makes a small difference, and two of them or a power of its chance a smaller.
    is_real = gap > (1000 * TINY if world.pinned else 1e-18)
    return _refutation(answer, reference, world, got, right) if is_real else Comparison(None)


def _unless_tied(answer: Any, reference: Any, world: World) -> Comparison:
    """A world in which a tie matters to either shows nothing."""
    for formula in (answer, reference):
        weak, strict = (forms.with_ties(formula, are_in) for are_in in (True, False))
        if _in_one(weak, strict, world).equal is False:
            return Comparison(None)
    return _in_one(answer, reference, world)


def _unit(formula: Any, world: World) -> Any:
    """Its factors in which nothing cancels. Beside these, a tiny value is what rounding left."""
    if formula.is_Mul:
        return prod(_unit(factor, world) for factor in formula.args)
    base = formula.base if formula.is_Pow else formula
    is_exact = isinstance(formula, sympy.exp) or (forms.is_moment(base) and base.name == "P")
    return (arrays.size_of(value_of(formula, world)) or 1) if is_exact else 1


def _is_rough(formula: Any) -> bool:
    return any(float(f"{float(one):.12g}") != float(one) for one in formula.atoms(sympy.Float))


def _refutation(answer: Any, reference: Any, world: World, got: Array, right: Array) -> Comparison:
    plan, used = world.plan, names(sympy.Tuple(answer, reference))
    shown = sorted(
        used - plan.random - plan.sequences.keys() - plan.functions - forms.MOMENTS.keys()
    )
    shown = [name for name in shown if name != forms.ANY_SIZE.name]
    point = [(name, value_of(sympy.Symbol(name), world)[0]) for name in shown]
    gaps = right if got is None else arrays.difference(got, right)
    outcome = max(range(len(gaps)), key=lambda number: arrays.size_of(gaps[number]))
    point += world.outcome(outcome) if len(gaps) > 1 else []
    defined = {one.partition("(")[0] for one in plan.abbreviations}
    unknowns = sorted(used & (plan.sequences.keys() | plan.functions) - plan.random - defined)
    unknowns += [f"the distribution of {', '.join(sorted(used & plan.random))}"] * bool(
        used & plan.random
    )

    def text(value: Array) -> str:
        own = value[min(outcome, len(value) - 1)]
        return (
            ("true" if own.item() else "false") if is_statement(reference) else arrays.as_text(own)
        )

    return Comparison(
        False,
        tuple((name, arrays.as_text(value, 4)) for name, value in point),
        got="no value" if got is None else text(got),
        expected=text(right),
        gap=got is None,
        unknowns=tuple(unknowns),
    )
