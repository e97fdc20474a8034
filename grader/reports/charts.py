"""Where a figure's marks go. The template turns them into inline SVG."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from grader.result import Figure, Series

LEFT, RIGHT, TOP, BOTTOM = 58, 428, 12, 212
MARGIN = 0.04
LETTER = 7.5  # the width of one in a label
MAX_UNTHINNED = 6


class Axis:
    def __init__(self, values: list[float], start: float, end: float, *, log: bool) -> None:
        self.start, self.end, self.log = start, end, log
        scaled = [math.log10(v) if log else v for v in values if v > 0 or not log] or [0.0]
        low, high = min(scaled), max(scaled)
        spread = high - low
        pad = MARGIN * spread if spread > 1e-9 * abs(high) + 1e-99 else abs(high) / 10 + 0.5
        starts_at_zero = low == 0 and not log
        self.low = low if starts_at_zero else low - pad
        self.high = high + pad

    def at(self, value: float | None) -> float | None:
        if value is None or (self.log and value <= 0):
            return None
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float | None, str]]:
        """Round values, about five of them."""
        if self.log and self.high - self.low > 0.8:
            decades = range(max(math.floor(self.low), -300), min(math.ceil(self.high), 300) + 1)
            multiples = (1, 2, 5) if len(decades) <= 4 else (1,)
            values = [m * 10.0**d for d in decades[:: len(decades) // 7 + 1] for m in multiples]
            values = [value for value in values if self.low <= math.log10(value) <= self.high]
        else:
            low, high = (10**self.low, 10**self.high) if self.log else (self.low, self.high)
            unit = 10.0 ** math.floor(math.log10(max(high - low, 1e-300) / 6))
            step = next(m * unit for m in (1, 2, 5, 10) if (high - low) / (m * unit) <= 6.01)
            values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(self.at(value), f"{value:.6g}") for value in values]


class ChartFrame(NamedTuple):
    x_ticks: list[tuple[float | None, str]]
    y_ticks: list[tuple[float | None, str]]
    paths: list[tuple[int, str, str]]  # the series' number, a CSS class, and SVG path data


def layout(figure: Figure) -> ChartFrame:
    xs = [row[0] for one in figure.series if one.kind in ("line", "points") for row in one.rows]
    ys = [y for one in figure.series for y in _heights(one)]
    x = Axis([value for value in xs if value is not None], LEFT, RIGHT, log=figure.log_x)
    y = Axis([value for value in ys if value is not None], BOTTOM, TOP, log=figure.log_y)
    band = (RIGHT - LEFT) / max(len(figure.categories), 1)
    grouped = [one for one in figure.series if one.kind in ("bars", "boxes")]
    width = min(0.8 * band / max(len(grouped), 1), 48)
    paths = []
    for number, series in enumerate(figure.series):
        if series in grouped:
            offset = (grouped.index(series) - (len(grouped) - 1) / 2) * width
            draw = _bar if series.kind == "bars" else _box
            shapes = [
                shape
                for index, row in enumerate(series.rows)
                for shape in draw(row, round(LEFT + (index + 0.5) * band + offset, 1), width, y)
            ]
        else:
            shapes = [(series.kind, _trace(series, x, y))]
        paths += [(number, kind, data) for kind, data in shapes]
    named = [(round(LEFT + (i + 0.5) * band, 1), name) for i, name in enumerate(figure.categories)]
    # Labels that would run into each other are thinned out.
    room = max((len(name) for name in figure.categories), default=0) * LETTER + LETTER
    named = named[:: math.ceil(room / band)] if len(named) > MAX_UNTHINNED else named
    return ChartFrame([*named] or x.ticks(), y.ticks(), paths)


def _heights(series: Series) -> Iterator[float | None]:
    for row in series.rows:
        if series.kind == "bars":
            top, error = row[0] or 0, row[1] or 0
            yield from (0, top - error, top + error)
        else:
            yield from row[1:] if series.kind in ("line", "points") else row


def _trace(series: Series, x: Axis, y: Axis) -> str:
    if series.kind == "level":
        height = y.at(series.rows[0][0])
        return "" if height is None else f"M{LEFT} {height}H{RIGHT}"
    data, pen = "", "M"
    for across, up in ((x.at(row[0]), y.at(row[1])) for row in series.rows):
        if across is None or up is None:
            pen = "M"
        elif series.kind == "points":
            data += f"M{across} {up}h0"
        else:
            data, pen = f"{data}{pen}{across} {up}", "L"
    return data


def _bar(
    row: tuple[float | None, ...], middle: float, width: float, y: Axis
) -> Iterator[tuple[str, str]]:
    height, error = row
    if height is None or (top := y.at(height)) is None:
        return
    left, base = middle - width / 2 + 1, y.at(0) or BOTTOM
    yield "bars", f"M{left:.1f} {base}V{top}h{width - 2:.1f}V{base}z"
    if error and (low := y.at(height - error)) and (high := y.at(height + error)):
        yield "whisker", f"M{middle} {low}V{high}m-4 0h8M{middle} {low}m-4 0h8"


def _box(
    row: tuple[float | None, ...], middle: float, width: float, y: Axis
) -> Iterator[tuple[str, str]]:
    heights = [y.at(value) for value in row]
    if len(heights) < 5 or None in heights[:5]:
        return
    least, low, median, high, most, *outliers = heights
    left = round(middle - width / 2, 1)
    yield "boxes", f"M{left} {low}V{high}h{width:.1f}V{low}z"
    yield "whisker", f"M{middle} {least}V{low}M{middle} {high}V{most}M{left} {median}h{width:.1f}"
    yield "points", "".join(f"M{middle} {height}h0" for height in outliers if height is not None)
