"""Random output. Each assertion fails right work about once in 10⁹ runs at most, so that a whole
course of them stays below once in a million."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.compare.failure import Failure
from grader.compare.numbers import ANSWER, as_numbers

FALSE_ALARM = 1e-9
STANDARD_ERRORS = 7  # 3e-12 under a normal curve, which leaves room for the approximation
MIN_SAMPLE = 100
QUANTILES = 200


def assert_distribution(sample: Any, cdf: Callable[[float], float], what: str = ANSWER) -> None:
    """Fail unless independent draws fit the distribution function, discrete or continuous.

    The margin comes from the Dvoretzky-Kiefer-Wolfowitz inequality, which holds at every sample
    size. It is 3.3 / sqrt(n), so ask for thousands of draws.
    """
    __tracebackhide__ = True
    draws = np.sort(as_numbers(sample, what=what).ravel())
    if draws.size < MIN_SAMPLE:
        raise Failure(f"{what} has only {draws.size} values.", actual=sample)
    margin = math.sqrt(math.log(2 / FALSE_ALARM) / (2 * draws.size))
    points = draws[np.linspace(0, draws.size - 1, QUANTILES).astype(int)]
    points = np.concatenate([points, np.nextafter(points, -np.inf)])
    seen = np.searchsorted(draws, points, side="right") / draws.size
    right = np.array([cdf(point) for point in points.tolist()], dtype=float)
    worst = np.argmax(np.abs(seen - right))
    side = "at most" if worst < QUANTILES else "below"
    if abs(seen[worst] - right[worst]) > margin:
        raise Failure(
            f"{what} has the wrong distribution: {seen[worst]:.1%} of the values are {side} "
            f"{points[worst]:.4g}, where about {right[worst]:.1%} should be.",
            actual=sample,
        )


def assert_estimate(value: Any, truth: float, standard_error: float, what: str = ANSWER) -> None:
    """Fail unless a nearly normal estimate, such as a mean of many draws, is near the truth."""
    __tracebackhide__ = True
    estimate = float(as_numbers(value, (), what))
    margin = STANDARD_ERRORS * standard_error
    if abs(estimate - truth) > margin:
        span = f"{truth - margin:.4g} and {truth + margin:.4g}"
        raise Failure(
            f"{what} is {estimate:.4g}, but chance alone keeps it between {span}.",
            discreet=f"{what} is {estimate:.4g}, further off than chance can explain.",
            actual=value,
            expected=f"about {truth:.4g}",
        )
