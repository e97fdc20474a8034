from statistics import NormalDist

import numpy as np
import pytest

from grader import (
    as_numbers,
    assert_choice,
    assert_close,
    assert_distribution,
    assert_estimate,
    require,
)

ROWS = 20_000


def random_sets(rng, sets, n):
    """Round numbers, with x spread over the whole interval so that every fit is stable."""
    slots = np.linspace(-0.9, 0.9, n) + rng.uniform(-0.3, 0.3, (sets, n)) / n
    xs = rng.permuted(slots, axis=1).round(2)
    return xs, rng.normal(1 + 2 * xs, 1).round(2)


@pytest.mark.points(3)
@pytest.mark.practice
def test_draw_sample(student, reference, rng):
    """Samples are drawn afresh from the stated population."""
    x, y = as_numbers(student.draw_sample(ROWS, rng), (2, ROWS), "Your pair (x, y)")
    require(np.all(abs(x) <= 1), "Some of your x lie outside the interval from -1 to 1.")
    assert_distribution(x, lambda t: (t + 1) / 2, "Your x")
    noise = y - reference.m(x)
    assert_distribution(noise, NormalDist(0, 0.7).cdf, "Your noise, y - m(x),")
    assert_estimate(np.mean(noise**2), 0.49, 0.49 * (2 / ROWS) ** 0.5, "The variance of your noise")
    for name, weight in (("1", np.ones(ROWS)), ("x", x), ("(3x² - 1)", 3 * x**2 - 1)):
        error = 0.7 * np.linalg.norm(weight) / ROWS
        assert_estimate(np.mean(noise * weight), 0, error, f"The mean of (y - m(x)) times {name}")

    seed = rng.integers(2**32)
    first, again, other = (
        as_numbers(student.draw_sample(5, np.random.default_rng(one)), (2, 5), "Your pair (x, y)")
        for one in (seed, seed, seed + 1)
    )
    require(
        np.array_equal(first, again),
        "Two generators in the same state gave different samples. Draw only from `rng`.",
    )
    require(
        set(first[0]) != set(other[0]),
        "Two different generators gave the same x. Every sample needs its own x, drawn from `rng`.",
    )


@pytest.mark.points(3)
@pytest.mark.practice
def test_fit(student, reference, rng):
    """The fit is right for any degree, even with no row to spare."""
    for n, degree in ((3, 1), (6, 2), (4, 0), (4, 3), (50, 8)):
        [x], [y] = random_sets(rng, 1, n)
        right = reference.fit(x, y, degree)
        assert_close(student.fit(x, y, degree), right, scale=max(1, *abs(right)))


@pytest.mark.points(2)
@pytest.mark.practice
def test_target_risk(student, reference, rng):
    """The true risk is right for polynomials of any degree."""
    for degree in (1, 0, 2, 8):
        coefficients = rng.choice(np.arange(-25, 26, 2) / 10, degree + 1)
        assert_close(student.target_risk(coefficients), reference.target_risk(coefficients))


@pytest.mark.points(3)
@pytest.mark.practice
def test_replicate(student, reference, rng):
    """Each training set gets its own training MSE and true risk."""
    for sets, n, degree in ((2, 4, 1), (1, 5, 0), (6, 6, 2), (3, 30, 8)):
        problem = (*random_sets(rng, sets, n), degree)
        assert_close(student.replicate(*problem), reference.replicate(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_summarise(student, reference, rng):
    """The means and MCSEs are right, with optimism paired by set."""
    for sets in (3, 2, 40):
        training = rng.choice(np.arange(10, 60), sets, replace=False) / 100
        target = rng.choice(np.arange(50, 150), sets, replace=False) / 100
        assert_close(student.summarise(training, target), reference.summarise(training, target))


@pytest.mark.points(2)
def test_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. An MCSE is the uncertainty of the mean over 200 fits. The standard deviation "
            "of single fits is about 14 times as large, and their risks are far from normal."
        ),
        "b": (
            "True. Every quadratic is also a polynomial of degree at most 8, so least squares over "
            "the larger class does at least as well on the same rows."
        ),
        "c": (
            "False. A training MSE below 0.49 comes from a lucky sample or from fitting its noise. "
            "On new rows nothing beats `m`, whose risk is 0.49."
        ),
        "d": (
            "False. More replications only measure the mean risk more precisely. Each fit still "
            "has 50 rows, and it takes more rows to shrink its estimation error."
        ),
        "e": (
            "True. A few wild fits have huge risks and pull the mean far above the median, as the "
            "box plot shows."
        ),
        "f": (
            "False. The class of degree 8 holds `m` exactly. Its risk is high because nine "
            "coefficients fitted to 50 noisy rows vary so much from sample to sample."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
