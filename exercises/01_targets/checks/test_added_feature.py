import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_options, require

JOINT = np.array([[[0.1, 0.1, 0], [0, 0, 0.1]], [[0.05, 0.25, 0.05], [0, 0, 0.35]]])
Y_VALUES = np.array([0.0, 2.0, 4.0])


def test_gain_example(student):
    """With p = 1/3 and means of 1 and 4, the gain is 2."""
    assert_close(student.gain(Rational(1, 3), Integer(1), Integer(4)), 2)


def test_coarsen_example(student):
    """The example's coarse table is right."""
    assert_close(student.coarsen(JOINT), [[0.1, 0.1, 0.1], [0.05, 0.25, 0.4]])


def test_targets_example(student):
    """The example's coarse and fine targets are right."""
    assert_close(student.targets(JOINT, Y_VALUES), ([2.0, 3.0], [[1.0, 4.0], [2.0, 4.0]]))


def test_irreducible_errors_example(student):
    """The example's irreducible error falls from 1.9 to 0.6."""
    assert_close(student.irreducible_errors(JOINT, Y_VALUES), (1.9, 0.6))


@pytest.mark.points(0)
def test_useless_alone_by_your_functions(student):
    """By your own functions, your table has what is asked for."""
    joint, y_values = as_numbers(student.useless_alone(0.09), (2, 2, 2)), np.array([0.0, 1.0])
    require(joint.min() >= -1e-12, "A probability cannot be negative.")
    assert_close(joint.sum(), 1.0, what="The sum of your table")
    coarse, fine = as_numbers(student.irreducible_errors(joint, y_values), (2,))
    assert_close(coarse - fine, 0.09, what="The fall in the irreducible error")
    from_x2, _ = student.targets(joint.swapaxes(0, 1), y_values)
    first, second = as_numbers(from_x2, (2,))
    assert_close(second - first, 0, scale=1, what="E[Y | X2 = 1] - E[Y | X2 = 0]")


@pytest.mark.points(0)
def test_gain_second_example(student):
    """With p = 0.3 and means of -2 and 5, the gain is 10.29."""
    assert_close(student.gain(Rational(3, 10), Integer(-2), Integer(5)), 10.29)


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
