from statistics import NormalDist

import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_estimate, assert_options, require

COLUMNS = ("training MSE", "true risk", "MCSE of the risk", "optimism", "MCSE of the optimism")
TABLE = {
    1: (0.48989, 0.53407, 0.0016039, 0.044178, 0.0073334),
    2: (0.46359, 0.52189, 0.0016984, 0.058303, 0.0070737),
    8: (0.40349, 0.84472, 0.0778877, 0.441230, 0.0780512),
}


def published_sets():
    """The table's 200 training sets, from the numbers that R draws after set.seed(2026102101)."""
    states = [2026102101]
    for _ in range(51 + 624):
        states.append((69069 * states[-1] + 1) % 2**32)
    bits = np.random.MT19937()
    bits.state = {"bit_generator": "MT19937", "state": {"key": states[-624:], "pos": 624}}
    u = bits.random_raw((200, 150)) / 2**32
    xs = 2 * u[:, :50] - 1
    levels = (np.floor(2**27 * u[:, 50::2]) + u[:, 51::2]) / 2**27
    return xs, np.polyval([0.5, 2, 1], xs) + np.vectorize(NormalDist(0, 0.7).inv_cdf)(levels)


PUBLISHED_SETS = published_sets()


def results(student, degree):
    """All 200 training MSEs and true risks. Fifty sets to a call leaves time for slow code."""
    batches = zip(*(np.split(part, 4) for part in PUBLISHED_SETS), strict=True)
    return np.hstack([as_numbers(student.replicate(*sets, degree), (2, 50)) for sets in batches])


@pytest.mark.points(0)
def test_draw_sample_shape(student, rng):
    """A sample of 50 rows is a pair of arrays of length 50."""
    as_numbers(student.draw_sample(50, rng), (2, 50), "Your pair (x, y)")


def test_fit_example(student):
    """The example's line has intercept 1 and slope 1.5."""
    assert_close(student.fit(np.array([-1.0, 0.0, 1.0]), np.array([0.0, 0.0, 3.0]), 1), [1, 1.5])


def test_target_risk_example(student):
    """That line's true risk is 0.62333, and that of m itself is 0.49."""
    assert_close(student.target_risk(np.array([1.0, 1.5])), 0.62333, rtol=1e-5)
    assert_close(student.target_risk(np.array([1.0, 2.0, 0.5])), 0.49)


def test_summarise_example(student):
    """The example's two replications are summarised rightly."""
    summary = student.summarise(np.array([0.5, 0.3]), np.array([0.6, 1.0]))
    assert_close(summary, (0.4, 0.8, 0.2, 0.4, 0.3))


def test_published_table(student, figure):
    """On the 200 training sets from R, your lab reproduces the table."""
    runs = [results(student, degree) for degree in TABLE]
    chart = figure("Your 200 true risks", "Degree", "True risk (log scale)", TABLE, log_y=True)
    chart.boxes("True risk of one fit", [target for _, target in runs])
    chart.level("Noise, 0.49", 0.49)

    rows = np.array([as_numbers(student.summarise(*run), (5,)) for run in runs])
    # With its arguments exchanged, `summarise` finds the MCSE of the training MSE as well.
    errors = [as_numbers(student.summarise(*run[::-1]), (5,))[2] for run in runs]
    chart = figure("Your means, with ±1 MCSE", "Degree", "Mean squared error", TABLE)
    chart.bars("Training MSE", rows[:, 0], errors)
    chart.bars("True risk", rows[:, 1], rows[:, 2])
    chart.level("Noise, 0.49", 0.49)

    for (degree, published), run in zip(TABLE.items(), runs, strict=True):
        row = as_numbers(student.summarise(*run), (5,))  # again, so that a failure shows this call
        for column, yours, right in zip(COLUMNS, row, published, strict=True):
            assert_close(yours, right, rtol=5e-5, what=f"For degree {degree}, your {column}")


@pytest.mark.points(0)
def test_draw_sample_population(student, rng):
    """A large sample has x spread over (-1, 1), and y with the right spread."""
    x, y = as_numbers(student.draw_sample(5000, rng), (2, 5000), "Your pair (x, y)")
    require(np.all(abs(x) <= 1), "Some of your x lie outside the interval from -1 to 1.")
    assert_estimate(x.mean(), 0, 0.0082, what="The mean of your x")
    assert_estimate(x.var(), 0.3333, 0.0043, what="The variance of your x")
    assert_estimate(y.mean(), 1.1667, 0.0193, what="The mean of your y")
    scatter = np.mean((y - np.polyval(np.polyfit(x, y, 2), x)) ** 2)
    assert_estimate(scatter, 0.49, 0.01, what="The variance of your y around its curve")


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
