"""Whether the lines of a working divide the jump from its start to its result.

A line that still holds the whole start, or already the whole result, divides nothing: the jump is
still there, beside it. The exception is a line that shows signs of having come from the start.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import sympy

from grader.compare.derivation.expressions import Expressions, is_worked_out
from grader.compare.derivation.goal import Goal
from grader.compare.derivation.relations import Relations
from grader.compare.derivation.skeleton import Step, is_within, skeleton
from grader.compare.formula.names import is_statement, names
from grader.compare.worlds import forms


class Gaps:
    def __init__(self, formulas: Sequence[Any], goal: Goal) -> None:
        """`formulas` are the start and the sound lines after it."""
        self.setting, self.is_bound = goal.setting, goal.bound is not None
        arrival = next((n for n, one in enumerate(formulas) if not goal.lack(one)), len(formulas))
        self.start, self.results = formulas[0], formulas[arrival:]
        # A result that is then tidied may still be a step.
        self.between = formulas[1 : arrival + (len(self.results) > 1)]
        self._relations = Relations(self.setting, self.results)
        self._expressions = Expressions(self.setting, formulas, arrival, self.is_bound)
        self._step = cache(self._judged)

    def steps(self, most: int, *, is_sure: bool) -> int:
        """The most lines, up to `most`, of which each is a step on from those before it."""
        least = Step.REAL if is_sure else Step.UNSURE

        def longest(taken: list[Any], first: int) -> int:
            best = 0
            for place in range(first, len(self.between)):
                if len(taken) + best > most:
                    break
                if all(self._step(one, self.between[place]) >= least for one in taken):
                    best = max(best, 1 + longest([*taken, self.between[place]], place + 1))
            return best

        return longest([self.start], 0)

    def leap(self) -> str:
        """What the task is about, if that happens in one step. The other lines show none of it."""
        if is_statement(self.start) or self.is_bound:
            return ""
        shown = [one for one in self.between if self._step(self.start, one)]
        is_open, result = self.setting.is_open, self.results[0]
        is_shown = any(is_open(one) or one in self.results for one in shown)
        if is_open(self.start) and not (is_open(result) or is_shown):
            return "The expectation or sum goes all at once. Show a step that still has it."
        for name in sorted(_conditions(result) - names(self.start)):
            if not any(name in names(one) for one in shown):
                return f"Only the result is conditional on {name}. Show how that comes in."
        return ""

    def _judged(self, start: Any, line: Any) -> Step:
        if not is_statement(start):
            return self._expressions.step(start, line)
        if line in self.results:
            return Step.UNSURE if is_worked_out(line, self.results[-1]) else Step.NONE
        if start.is_Relational and isinstance(line, sympy.And | sympy.Or):
            return max(self._step(start, part) for part in line.args)
        if start.is_Relational and line.is_Relational:
            return self._relations.step(start, line)
        is_held = any(is_within(skeleton(one), skeleton(line)) for one in (start, *self.results))
        return Step.NONE if is_held else Step.REAL


def _conditions(formula: Any) -> set[str]:
    moments = filter(forms.is_moment, sympy.preorder_traversal(formula))
    given = (part for one in moments for part in one.args[forms.MOMENTS[one.name] :])
    return names(sympy.Tuple(*given))
