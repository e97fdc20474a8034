import numpy as np
import pytest

from grader import assert_close, assert_options, require

POINTS = np.array([0.0, 1.0, 2.0, 3.0])
X = POINTS[:, None]
Y = np.array([1.0, 0.0, 3.0, 10.0])


def test_best_in_class_example(student):
    """Of the constants 0, 2 and 4, the last has the least squared error."""

    def squared(predictions, y):
        return np.subtract(predictions, y) ** 2

    constants = [lambda X, value=value: np.full(len(X), value) for value in (0.0, 2.0, 4.0)]
    assert_close(student.best_in_class(constants, squared, X, Y), 2)


def test_descent_example(student):
    """From zero, one step of descent at rate 0.1 reaches (0.7, 1.8)."""
    assert_close(student.gradient(np.zeros(2), X, Y), [-7.0, -18.0])
    assert_close(student.descend(X, Y, 0.1, 1), [0.7, 1.8])


def test_fit_linear_example(student):
    """The best line has intercept -1 and slope 3."""
    assert_close(student.fit_linear(X, Y), [-1.0, 3.0])


def test_polynomial_example(student, figure):
    """The quadratic predicts 21 at 4, and the risks fall from 15.25 to 0."""
    grid = np.linspace(0, 4, 41)
    chart = figure("Your best polynomials", "x", "y")
    chart.points("Sample", POINTS, Y)
    for degree in (0, 1, 2):
        predictor = student.fit_polynomial(POINTS, Y, degree)
        require(callable(predictor), "Return a function that predicts, and not its coefficients.")
        chart.line(f"Degree {degree}", grid, predictor(grid))
    assert_close(predictor(np.array([0.0, 4.0])), [1.0, 21.0])
    assert_close(student.training_risks(POINTS, Y, 3), [15.25, 4.0, 0.0, 0.0])


@pytest.mark.points(0)
def test_best_in_class_follows_the_loss(student):
    """If too high costs nine times as much as too low, 0 beats 4 and 2."""

    def too_high_is_dear(predictions, y):
        error = np.subtract(predictions, y)
        return np.maximum(9 * error, -error)

    constants = [lambda X, value=value: np.full(len(X), value) for value in (4.0, 0.0, 2.0)]
    assert_close(student.best_in_class(constants, too_high_is_dear, X, Y), 1)


@pytest.mark.points(0)
def test_descent_takes_several_steps(student):
    """After a second step at rate 0.1, descent is at (0.72, 2.13)."""
    assert_close(student.descend(X, Y, 0.1, 2), [0.72, 2.13])


@pytest.mark.points(0)
def test_inductive_biases_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    classes = ["linear", "tree", "convolution", "polynomial"]
    assert_options(student.inductive_biases(), "abcdef", classes)
