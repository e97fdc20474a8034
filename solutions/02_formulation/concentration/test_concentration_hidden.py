import math

import numpy as np
import pytest
import sympy
from sympy import Rational

from grader import (
    as_numbers,
    assert_choice,
    assert_close,
    assert_distribution,
    assert_equivalent,
    assert_estimate,
    require,
)

risk, variance, epsilon = sympy.symbols("risk variance epsilon", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)
TRIALS = 2000


def fair_binomial(flips):
    """The distribution function of the number of heads."""
    below = np.cumsum([0] + [math.comb(flips, k) for k in range(flips + 1)]) / 2**flips
    return lambda count: below[min(max(math.floor(count) + 1, 0), flips + 1)]


@pytest.mark.points(2)
@pytest.mark.practice
def test_moments(student, reference):
    """The mean and variance of the empirical risk are right for all n."""
    assert_equivalent(student.moments(risk, variance, n), reference.moments(risk, variance, n))


@pytest.mark.points(2)
@pytest.mark.practice
def test_chebyshev_bound(student, reference):
    """The bound is right for every variance, n and epsilon."""
    answer = student.chebyshev_bound(variance, n, epsilon)
    assert_equivalent(answer, reference.chebyshev_bound(variance, n, epsilon))


@pytest.mark.points(3)
@pytest.mark.practice
def test_rows_needed(student, reference, rng):
    """The number of rows is enough, and one fewer would not be."""
    k = 3 * int(rng.integers(1, 8))
    problems = [
        (Rational(k + 2, 100), Rational(1, 10), Rational(3, 10)),  # two thirds past a whole number
        (Rational(k + 1, 100), Rational(1, 10), Rational(3, 10)),  # a third past
        (Rational(k, 100), Rational(1, 5), Rational(1, 20)),  # exactly whole
        (Rational(1, 100), Rational(k), Rational(1, 2)),  # one row is plenty
        (Rational(7, 100), Rational(25, 100), Rational(1, 100)),  # whole, but not in floats
    ]
    for problem in problems:
        assert_close(student.rows_needed(*problem), reference.rows_needed(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_coin_flip_risks(student, rng):
    """Every rule flips its own fair coins in every trial."""
    rows, rules = int(rng.integers(6, 10)), int(rng.integers(3, 6))
    table = as_numbers(student.coin_flip_risks(rows, rules, TRIALS, rng), (TRIALS, rules))
    errors = np.rint(np.clip(table, 0, 1) * rows)
    require(
        np.allclose(table, errors / rows, atol=1e-6),
        f"On {rows} rows, an empirical risk is one of 0, 1/{rows}, ..., 1. Some of yours are not.",
    )
    cdf = fair_binomial(rows)
    assert_distribution(errors, cdf, "A rule's number of errors")
    assert_estimate(table.mean(), 0.5, 0.5 / math.sqrt(rows * table.size), "Your mean risk")
    assert_distribution(
        errors.min(axis=1),
        lambda count: 1 - (1 - cdf(count)) ** rules,
        f"For {rules} independent rules, your lowest number of errors in a trial",
    )

    seed = rng.integers(2**32)
    first, again, other = (
        as_numbers(student.coin_flip_risks(20, 1, 30, np.random.default_rng(one)), (30, 1))
        for one in (seed, seed, seed + 1)
    )
    require(
        np.array_equal(first, again) and not np.array_equal(first, other),
        "Generators in the same state should give the same table, and other generators another. "
        "Take all randomness from `rng`.",
    )


@pytest.mark.points(3)
@pytest.mark.practice
def test_failure_rates(student, reference, rng):
    """Both rates are right for any rules, at ties and at the boundary."""
    for trials, rules in ((4, 2), (5, 5), (7, 1), (200, 4)):
        # Eighths are exact in floating point, so a gap of exactly epsilon is not in doubt.
        problem = (rng.integers(9, size=(trials, rules)) / 8, rng.permutation(7)[:rules] / 8, 0.25)
        assert_close(student.failure_rates(*problem), reference.failure_rates(*problem), scale=1)
    # Rule 0 is the worst, and the picked rule's empirical risk is often too high.
    problem = (rng.uniform(0.2, 0.9, (200, 3)).round(2), np.array([0.6, 0.1, 0.4]), 0.155)
    assert_close(student.failure_rates(*problem), reference.failure_rates(*problem), scale=1)


@pytest.mark.points(3)
def test_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. The gap has mean 0 for a rule that is fixed in advance. The picked rule tends "
            "to be one whose gap happened to be negative on this sample."
        ),
        "b": (
            "False. The optimism holds on average, and not on every sample. With a single rule in "
            "the class, an unlucky sample puts the empirical risk above the true one."
        ),
        "c": (
            "True. On the sample, the picked rule does no worse than the truly best rule, whose "
            "empirical risk is unbiased. In the population it does no better than that rule."
        ),
        "d": (
            "True. The fresh rows had no part in the choice, so for them the picked rule is a "
            "fixed one."
        ),
        "e": (
            "False. Every coin-flip rule has a true risk of exactly 1/2, picked or not. Picking "
            "selects a lucky empirical risk, and does not make the rule any better."
        ),
        "f": (
            "False. The bound is a ceiling, and often a loose one. In the example, a fixed rule "
            "fails in only a few trials out of 100."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
