import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_options, require

X = np.array([[2.0, 0], [2, 1], [-2, 0], [0, 1], [0, -1], [1, 0], [1, -1]])
Y = np.array([1, 1, 0, 0, 1, 0, 1])
RADII = [0.5, 1.0, 2.0, 4.0]
RISKS = [0.5181865, 0.4209032, 0.3469739, 0.3419470]


def test_one_step_example(student):
    """The example's projections, training risk and gradient come out."""
    assert_close(student.project(np.array([3.0, -4.0]), 2.0), [1.2, -1.6])
    assert_close(student.project(np.array([1.0, 1.0]), 2.0), [1.0, 1.0])
    answer = student.risk_and_gradient(np.array([1.0, -0.5]), X, Y)
    assert_close(answer, (0.41687118, [-0.04186138, 0.10786876]))


def test_fit_example(student):
    """Your fits reach the table's risks, in a ball that binds and one that does not."""
    for radius, least in ((RADII[1], RISKS[1]), (RADII[3], RISKS[3])):
        w = as_numbers(student.fit(X, Y, radius), (2,))
        require(np.linalg.norm(w) <= radius + 1.1e-6, "Your w lies outside the ball.")
        reached = np.mean(np.logaddexp(0, (1 - 2 * Y) * (X @ w)))
        assert_close(reached, least, rtol=1.1e-5, scale=1, what="The training risk at your w")


def test_training_risks_example(student, figure):
    """The training risk falls from 0.51819 to 0.34195 as the ball grows."""
    answer = student.training_risks(X, Y, RADII)
    risks = as_numbers(answer, (4,))
    separable = student.training_risks(np.delete(X, 5, axis=0), np.delete(Y, 5), RADII)
    chart = figure("Your least training risks", "Radius", "Mean cross-entropy", log_x=True)
    chart.line("All seven rows", RADII, risks)
    chart.line("Without the sixth: separable", RADII, as_numbers(separable, (4,)))
    assert_close(answer, RISKS, rtol=1.1e-5, scale=1)


def test_penalty_example(student):
    """A radius of 0.5 matches a penalty of 0.51928, and of 1.0758 on two rows."""
    w = np.array([0.4387640335, -0.2397626387])
    assert_close(student.matching_penalty(w, X, Y), 0.51928027, rtol=1.1e-6, scale=1)
    assert_close(student.two_rows(Integer(2), Rational(1, 2)), (0.31326169, 1.07576569))


@pytest.mark.points(0)
def test_project_origin(student):
    """The origin is projected to itself, and not to NaN."""
    assert_close(student.project(np.zeros(3), 0.5), [0.0, 0.0, 0.0])


@pytest.mark.points(0)
def test_huge_log_odds(student):
    """One row that is confidently wrong, and one right, give a risk of 50."""
    answer = student.risk_and_gradient(np.array([50.0]), np.array([[2.0], [2.0]]), np.array([0, 1]))
    assert_close(answer, (50.0, [1.0]))


@pytest.mark.points(0)
def test_choices_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
    assert_options(student.first_model(), "abcde")
