"""The `figure` fixture: a chart of the student's own results for their report."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.result import Figure, Series

MAX_POINTS = 400


class Canvas:
    """Collects series. One that cannot be drawn is left out: a figure never changes a mark."""

    def __init__(
        self,
        title: str,
        x: str = "",
        y: str = "",
        categories: Sequence[object] = (),
        log_x: bool = False,
        log_y: bool = False,
    ) -> None:
        self.figure = Figure(title, (), x, y, tuple(map(str, categories)), log_x, log_y)

    def line(self, label: str, x: Any, y: Any) -> None:
        self._add("line", label, zip(_numbers(x), _numbers(y), strict=False))

    def points(self, label: str, x: Any, y: Any) -> None:
        self._add("points", label, zip(_numbers(x), _numbers(y), strict=False))

    def bars(self, label: str, heights: Any, errors: Any = None) -> None:
        """One bar for each category, with a whisker of plus and minus its error."""
        tops = _numbers(heights)[: len(self.figure.categories)]
        whiskers = _numbers(errors) if errors is not None else [0.0] * len(tops)
        self._add("bars", label, zip(tops, whiskers, strict=False))

    def boxes(self, label: str, samples: Iterable[Any]) -> None:
        """One box for each category's sample, with whiskers to 1.5 times its height."""
        paired = zip(self.figure.categories, samples, strict=False)
        self._add("boxes", label, [_box(_numbers(sample)) for _, sample in paired])

    def level(self, label: str, y: Any) -> None:
        """A dashed horizontal line."""
        self._add("level", label, [(height,) for height in _numbers(y)[:1]])

    def _add(self, kind: Any, label: str, rows: Iterable[Sequence[float]]) -> None:
        rows = list(rows)
        kept = tuple(
            tuple(float(f"{number:.6g}") if abs(number) < 1e300 else None for number in row)
            for row in rows[:: math.ceil(len(rows) / MAX_POINTS) or 1]
        )
        if any(kept):
            self.figure = replace(
                self.figure, series=(*self.figure.series, Series(kind, label, kept))
            )


def _numbers(value: Any) -> list[float]:
    try:
        numbers: list[float] = np.asarray(value, dtype=float).ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers


def _box(numbers: list[float]) -> tuple[float, ...]:
    sample = np.sort([number for number in numbers if abs(number) < 1e300])
    if not sample.size:
        return ()
    low, median, high = np.quantile(sample, [0.25, 0.5, 0.75])
    inside = (sample >= low - 1.5 * (high - low)) & (sample <= high + 1.5 * (high - low))
    outliers = sample[~inside][-MAX_POINTS // 8 :]
    return (sample[inside][0], low, median, high, sample[inside][-1], *outliers)
