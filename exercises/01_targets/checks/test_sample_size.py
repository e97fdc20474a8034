import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_options, require

LAB = (Integer(1), Integer(2), Rational(1, 2), Integer(1))
SIZES = [50, 200, 800, 3200]


def test_best_line_example(student):
    """In the lab, the best line has intercept 7/6 and slope 2."""
    assert_close(student.best_line(*LAB), (7 / 6, 2), rtol=1e-5)


def test_approximation_error_example(student):
    """Its approximation error is 1/45, or 0.02222205 on the grid."""
    answer = student.approximation_error(*LAB)
    for right in (1 / 45, 0.02222205):
        assert_close(answer, right, rtol=2e-5)


def test_split_risk_example(student):
    """The example's risk splits one way as a line, another as a quadratic."""
    assert_close(student.split_risk(np.array([1.0, 1.5])), (1 / 9, 1 / 45, 0.49), rtol=2e-5)
    assert_close(student.split_risk(np.array([1.0, 1.5, 0.0])), (2 / 15, 0, 0.49), rtol=2e-5)


def test_more_data(student, rng, figure):
    """Your learning curves behave as they should from 50 rows to 3,200."""
    xs = rng.uniform(-1, 1, (12, SIZES[-1]))
    ys = rng.normal(np.polyval([0.5, 2, 1], xs), 0.7)
    axes = {"x": "Training rows", "y": "Mean squared error", "log_x": True, "log_y": True}
    by_term = figure("Your straight line's risk, term by term", **axes)
    by_degree = figure("Your risk above the noise, by degree", **axes)
    for degree in (1, 2, 8):
        curve = as_numbers(student.learning_curve(xs, ys, degree, SIZES), (len(SIZES), 3))
        estimation, approximation, noise = curve.T
        by_degree.line(f"Degree {degree}", SIZES, estimation + approximation)
        if degree == 1:
            for label, term in zip(("Estimation", "Approximation", "Noise"), curve.T, strict=True):
                by_term.line(label, SIZES, term)

        your = f"For degree {degree}, your"
        require(
            0 < estimation[-1] < estimation[0] / 4,
            f"{your} estimation error goes from {estimation[0]:.3g} to {estimation[-1]:.3g}. "
            "With 64 times the rows it should be far smaller, though not 0.",
        )
        floor = np.full(len(SIZES), 1 / 45 if degree == 1 else 0)
        assert_close(approximation, floor, scale=1, what=f"{your} approximation error")
        assert_close(noise, np.full(len(SIZES), 0.49), what=f"{your} noise")


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcde")
