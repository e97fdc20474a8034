"""Whether an answer that has no value at a point has none on a whole region around it."""

from collections.abc import Set
from typing import Any

import mpmath

from grader.compare.formula import probes
from grader.compare.formula.ball import (
    BITS,
    SPARE_BITS,
    NoCase,
    OutOfRange,
    Point,
    Pole,
    Undefined,
)
from grader.compare.formula.evaluate import Evaluator
from grader.compare.formula.names import names

# Among whole numbers, n * (n - 1) * (n - 2) vanishes three times running, and that is no region.
WHOLE_RUN = 5


class Gaps:
    def __init__(
        self,
        sides: tuple[Any, Any],
        domains: probes.Domains,
        undeclared: Set[str],
        evaluator: Evaluator,
    ) -> None:
        self.answer, self.reference = sides
        self.domains, self.undeclared, self.evaluator = domains, undeclared, evaluator

    def is_excused(self, lack: Undefined) -> bool:
        """Where a range was never stated, the gap may lie where the question means nothing.

        That is no excuse in a case of a Piecewise that the answer itself chose for those values.
        """
        if not isinstance(lack, OutOfRange):
            return False
        chosen = {name for condition in lack.conditions for name in names(condition)}
        return bool((names(lack.part) - chosen) & self.undeclared)

    def is_region(self, point: Point, lack: Undefined) -> bool:
        discrete = any(domain.discrete for domain in self.domains.values())
        length = WHOLE_RUN if discrete and not isinstance(lack, NoCase) else 1
        paths = probes.paths_from(point, self.domains, length)
        return any(all(map(self._is_gap, path)) for path in paths)

    def _is_gap(self, point: Point) -> bool:
        lack = self._lack(self.answer, point, BITS)
        if isinstance(lack, Pole):  # what only seems to be zero shows at a higher precision
            lack = self._lack(self.answer, point, 8 * BITS)
        if not isinstance(lack, NoCase | Pole | OutOfRange) or self.is_excused(lack):
            return False
        return self._lack(self.reference, point, BITS) is None

    def _lack(self, formula: Any, point: Point, bits: int) -> Undefined | None:
        try:
            with mpmath.workprec(bits + SPARE_BITS):
                self.evaluator.at(formula, point)
        except Undefined as lack:
            return lack
        return None
