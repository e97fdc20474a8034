import numpy as np
import pytest
from sympy import Integer

from grader import as_numbers, assert_close, assert_options, require

ACTUAL = np.array([20.0, 30.0, 40.0, 50.0])
PREDICTED = np.array([22.0, 27.0, 41.0, 56.0])


def test_rate_example(student):
    """The hit rate is flat, and scores 6 minutes and 3 hours alike."""
    assert_close(student.report(PREDICTED, ACTUAL), (3.0, 0.75))
    assert_close(student.report(np.array([22.0, 27.0, 41.0, 230.0]), ACTUAL), (46.5, 0.75))
    assert_close(student.flat_radius(PREDICTED, ACTUAL), 1.0)


def test_lookalikes_example(student):
    """Three hits in four can go with a mean error of 46.5 minutes."""
    predictions = as_numbers(student.lookalikes(ACTUAL, 3, 46.5), (2, 4))
    require(predictions.min() >= 0, "One of your predicted times is negative.")
    near, far = np.abs(predictions - ACTUAL)
    assert_close(np.sum(near <= 5), 3, what="The number of hits in `near`")
    assert_close(np.sum(far <= 5), 3, what="The number of hits in `far`")
    require(near.max() <= 6 + 1e-9, "A prediction in `near` is off by more than 6 minutes.")
    assert_close(far.mean(), 46.5, what="The mean absolute error of `far`")


def test_charge_and_slope_example(student):
    """Squared error charges 400 times as much for 40 minutes as for 2."""
    assert_close(student.relative_charge(40.0, 2.0, 5.0), (400.0, 20.0, 93.75))
    assert_close(student.huber_slope(Integer(2), Integer(5)), 2)
    assert_close(student.huber_slope(Integer(-40), Integer(5)), -5)


def test_fit_example(student, figure):
    """The example's Huber fit is (31, 11)."""
    X = np.array([[-1.0], [-1.0], [-1.0], [1.0], [1.0], [1.0]])
    actual = np.array([19.0, 20.0, 21.0, 39.0, 40.0, 220.0])
    theta = as_numbers(student.fit_huber(X, actual, 5.0), (2,))
    chart = figure("Your fit, and least squares", "Distance, standardised", "Minutes")
    chart.points("Orders", X, actual)
    chart.line("Your Huber fit", [-1, 1], [theta[0] - theta[1], theta[0] + theta[1]])
    chart.line("Least squares", [-1, 1], [20, 99.67])
    assert_close(theta, [31.0, 11.0], rtol=0.03, scale=1)


@pytest.mark.points(0)
def test_errors_on_the_edge(student):
    """Five minutes early or late is a hit, nine is not, and the radius is 0."""
    predicted = np.array([25.0, 25.0, 31.0, 53.0])
    assert_close(student.report(predicted, ACTUAL), (5.5, 0.75))
    assert_close(student.flat_radius(predicted, ACTUAL), 0, scale=5)


@pytest.mark.points(0)
def test_charge_second_example(student):
    """With delta 6, 15 minutes against 3 has the charges 25, 5 and 16."""
    assert_close(student.relative_charge(15.0, 3.0, 6.0), (25.0, 5.0, 16.0))


@pytest.mark.points(0)
def test_fit_second_example(student):
    """With three distances and delta 3, the Huber fit is (30, 8)."""
    X = np.array([[-1.0], [-1.0], [0.0], [0.0], [0.0], [1.0], [1.0]])
    actual = np.array([21.0, 23.0, 28.0, 29.0, 90.0, 37.0, 39.0])
    # Every theta whose mean loss is within 0.0001 of the least is this close to the best.
    assert_close(student.fit_huber(X, actual, 3.0), [30.0, 8.0], rtol=0.03, scale=1)


@pytest.mark.points(0)
def test_true_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcde")
