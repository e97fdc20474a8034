import numpy as np
import pytest
from sympy import Rational

from grader import assert_close

SE, SP, SOURCE, TARGET = map(Rational, ["0.8", "0.9", "0.2", "0.6"])


def test_risk_example(student):
    """The risk rises from 0.12 to 0.16 with the prevalence."""
    assert_close(student.risk(SE, SP, SOURCE), 0.12)
    assert_close(student.risk(SE, SP, TARGET), 0.16)


def test_balanced_error_example(student):
    """The balanced error is 0.15."""
    assert_close(student.balanced_error(SE, SP), 0.15)


def test_class_weights_example(student):
    """From prevalence 0.2 to 0.6, the weights are 3 and 0.5."""
    assert_close(student.class_weights(SOURCE, TARGET), (3, 0.5))


def test_reweighted_risk_example(student):
    """The reweighted sample shows the destination's risk of 0.16."""
    y = np.repeat([1, 1, 0, 0], [8, 2, 4, 36])
    predicted = np.repeat([1, 0, 1, 0], [8, 2, 4, 36])
    assert_close(student.reweighted_risk(y, predicted, 0.2, 0.6), 0.16)


@pytest.mark.points(0)
def test_sample_with_another_prevalence(student):
    """The stated source is used, even if the sample's share differs."""
    y, predicted = np.array([1, 1, 1, 0, 0, 0, 0, 0]), np.array([1, 1, 0, 1, 1, 0, 0, 0])
    assert_close(student.reweighted_risk(y, predicted, 0.2, 0.7), 0.53125)
