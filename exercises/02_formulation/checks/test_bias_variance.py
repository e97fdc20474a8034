import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_options, require

POINTS = (np.arange(64) + 0.5) / 64
BINS, SIZES, LARGER_SIZES = [1, 2, 4, 8, 16, 32], [10, 50, 400], [200, 400]


def training_sets(rng, n):
    xs = rng.random((40, n))
    return xs, rng.normal(np.sin(5 * xs), 0.7)


def terms(student, sets, bins):
    predictions = as_numbers(student.refit(*sets, bins, POINTS), (40, 64))
    return as_numbers(student.decompose(predictions, np.sin(5 * POINTS), np.full(64, 0.49)), (3,))


def draw(chart, x, rows):
    for label, term in zip(("Squared bias", "Variance", "Noise"), rows.T, strict=True):
        chart.line(label, x, term)
    chart.line("Their sum", x, rows.sum(axis=1))


def test_shrunk_mean_example(student):
    """Half the average has squared bias 9, variance 0.5 and noise 8."""
    answer = student.shrunk_mean_terms(Rational(1, 2), Integer(6), Integer(8), Integer(4))
    assert_close(answer, (9, 0.5, 8))


def test_refit_example(student):
    """The example's two step functions predict (1, 7) and (3, 3)."""
    xs = np.array([[0.1, 0.3, 0.8], [0.1, 0.2, 0.4]])
    ys = np.array([[0.0, 2.0, 7.0], [1.0, 2.0, 6.0]])
    assert_close(student.refit(xs, ys, 2, np.array([0.25, 0.75])), [[1.0, 7.0], [3.0, 3.0]])


def test_decompose_example(student):
    """Their mean risk of 8.5 splits into 5, 2.5 and 1."""
    problem = (np.array([[1.0, 7.0], [3.0, 3.0]]), np.array([3.0, 2.0]), np.array([0.5, 1.5]))
    assert_close(student.mean_risk(*problem), 8.5)
    assert_close(student.decompose(*problem), (5, 2.5, 1))


def test_bins_and_rows(student, rng, figure):
    """Your terms behave as they should when the bins and the rows vary."""
    axes = {"y": "Mean squared error", "log_x": True}
    sets = training_sets(rng, 100)
    by_bins = np.array([terms(student, sets, bins) for bins in BINS])
    draw(figure("Your terms with 100 rows", "Bins", **axes), BINS, by_bins)
    bias, variance, _ = by_bins.T
    require(
        bias[0] > variance[0] and bias[-1] < variance[-1],
        f"From 1 bin to 32, your squared bias goes from {bias[0]:.3g} to {bias[-1]:.3g} and your "
        f"variance from {variance[0]:.3g} to {variance[-1]:.3g}. The variance should start as the "
        "smaller and end as the larger.",
    )

    by_rows = np.array([terms(student, training_sets(rng, n), 2) for n in SIZES])
    draw(figure("Your terms with 2 bins", "Rows", **axes), SIZES, by_rows)
    bias, variance, _ = by_rows.T
    require(
        bias[-1] > 0.15 and variance[-1] < variance[0] / 2,
        f"From 10 rows to 400, your squared bias goes from {bias[0]:.3g} to {bias[-1]:.3g} and "
        f"your variance from {variance[0]:.3g} to {variance[-1]:.3g}. With only 2 bins, the "
        "variance should fall steeply, and the squared bias stay above 0.15.",
    )

    by_rows = np.array(
        [by_bins[-1], *(terms(student, training_sets(rng, n), 32) for n in LARGER_SIZES)]
    )
    draw(figure("Your terms with 32 bins", "Rows", **axes), [100, *LARGER_SIZES], by_rows)


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
