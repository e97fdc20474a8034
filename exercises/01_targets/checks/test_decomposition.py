import numpy as np
import pytest
from sympy import Integer

from grader import assert_close

JOINT = np.array([[0.1, 0.1, 0.0], [0.2, 0.0, 0.6]])
Y_VALUES = np.array([0.0, 2.0, 4.0])
G = np.array([3.0, 2.0])


def test_conditional_risk_example(student):
    """Predicting 3, where the mean and the variance are 1, has risk 5."""
    assert_close(student.conditional_risk(Integer(3), Integer(1), Integer(1)), 5)


def test_conditional_mean_example(student):
    """The example's conditional means are 1 and 3."""
    assert_close(student.conditional_mean(JOINT, Y_VALUES), [1.0, 3.0])


def test_population_risk_example(student):
    """The example's risk is 4.2."""
    assert_close(student.population_risk(JOINT, Y_VALUES, G), 4.2)


def test_decompose_example(student):
    """Of that, 1.6 is excess and 2.6 is irreducible."""
    assert_close(student.decompose(JOINT, Y_VALUES, G), (1.6, 2.6))


@pytest.mark.points(0)
def test_conditional_risk_second_example(student):
    """Predicting -2, with mean 3 and variance 7, has risk 32."""
    assert_close(student.conditional_risk(Integer(-2), Integer(3), Integer(7)), 32)
