import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_options, require

VARIANCE, N = Rational(1, 4), Integer(100)
RULES = [1, 2, 5, 10, 20, 50]


def test_bound_example(student):
    """On 100 rows the variance is 0.0025, and the bound is 0.25."""
    assert_close(student.moments(Rational(1, 2), VARIANCE, N), (0.5, 0.0025))
    assert_close(student.chebyshev_bound(VARIANCE, N, Rational(1, 10)), 0.25)


def test_rows_needed_example(student):
    """With epsilon and delta both 0.05, it takes 2,000 rows."""
    assert_close(student.rows_needed(VARIANCE, Rational(1, 20), Rational(1, 20)), 2000)


def test_failure_rates_example(student):
    """The example's failure rates are 0.5 and 0.75."""
    empirical = np.array([[0.5, 0.2], [0.3, 0.45], [0.65, 0.45], [0.55, 0.15]])
    assert_close(student.failure_rates(empirical, np.array([0.5, 0.4]), 0.1), (0.5, 0.75))


def test_picking_breaks_the_bound(student, rng, figure):
    """A fixed rule keeps to the bound, and the best of 50 breaks it."""
    # Twenty trials to a call leaves time for slow code.
    batches = [as_numbers(student.coin_flip_risks(100, 50, 20, rng), (20, 50)) for _ in range(8)]
    empirical = np.vstack(batches)
    rates = [student.failure_rates(empirical[:, :k], np.full(k, 0.5), 0.1) for k in RULES]
    fixed, picked = np.transpose([as_numbers(pair, (2,)) for pair in rates])
    chart = figure("Your failure rates", "Rules to pick from", "Share of 160 trials", log_x=True)
    chart.line("Rule 0", RULES, fixed)
    chart.line("Picked rule", RULES, picked)
    chart.level("Chebyshev's bound", 0.25)
    require(
        fixed[-1] <= 0.25,
        f"Your rule 0 fails in {fixed[-1]:.0%} of the trials, where the bound allows 25%.",
    )
    require(
        picked[-1] > 0.25,
        f"Your best of 50 fails in only {picked[-1]:.0%} of the trials. It should break the bound.",
    )


@pytest.mark.points(0)
def test_rows_needed_second_example(student):
    """With epsilon 0.1 and delta 0.75, it takes 34 rows."""
    assert_close(student.rows_needed(VARIANCE, Rational(1, 10), Rational(3, 4)), 34)


@pytest.mark.points(0)
def test_failure_rates_at_the_boundary(student):
    """A gap of exactly epsilon is not a failure."""
    empirical = np.array([[0.75, 0.25], [0.5, 0.625], [0.125, 0.25], [0.875, 0.5], [0.25, 0.75]])
    assert_close(student.failure_rates(empirical, np.array([0.5, 0.5]), 0.25), (0.4, 0.2))


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
