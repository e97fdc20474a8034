import numpy as np
import pytest

from grader import assert_close

PREDICTION = np.array([1.0, 2.0, 7.0, 0.0])
Y = np.array([2.0, 2.0, 3.0, 5.0])


def test_squared_and_absolute_example(student):
    """An error of 5 costs 25 when squared, and 5 when absolute."""
    assert_close(student.squared(PREDICTION, Y), [1.0, 0.0, 16.0, 25.0])
    assert_close(student.absolute(PREDICTION, Y), [1.0, 0.0, 4.0, 5.0])


def test_huber_example(student, figure):
    """With delta 2, the example's Huber losses are 0.5, 0, 6 and 8."""
    answer = student.huber(PREDICTION, Y, 2.0)
    errors = np.linspace(-5, 5, 101)
    chart = figure("Your Huber loss: look for jumps and corners", "Prediction − truth", "Loss")
    for delta in (1.0, 2.0):
        chart.line(f"δ = {delta:g}", errors, student.huber(errors, np.zeros(101), delta))
    assert_close(answer, [0.5, 0.0, 6.0, 8.0])


def test_classes_example(student):
    """Cross-entropy tells a hesitant right answer from a certain one."""
    probabilities = np.array([[0.4, 0.3, 0.3], [0.5, 0.25, 0.25], [0.0, 1.0, 0.0]])
    y = np.array([0, 2, 1])
    assert_close(student.zero_one(probabilities, y), [0, 1, 0])
    assert_close(student.cross_entropy(probabilities, y), [0.916291, 1.386294, 0], rtol=1e-5)


def test_empirical_risk_example(student):
    """Charged for overshooting alone, the example has a risk of 1."""

    def overshoot(prediction, y):
        return np.maximum(np.subtract(prediction, y), 0)

    def first_column(X):
        return np.asarray(X)[:, 0]

    assert_close(student.empirical_risk(overshoot, first_column, PREDICTION[:, None], Y), 1.0)


@pytest.mark.points(0)
def test_huber_second_example(student):
    """With delta 3, errors of -1.5, 4 and -10 cost 1.125, 7.5 and 25.5."""
    prediction, y = np.array([0.5, 5.0, -3.0]), np.array([2.0, 1.0, 7.0])
    assert_close(student.huber(prediction, y, 3.0), [1.125, 7.5, 25.5])
