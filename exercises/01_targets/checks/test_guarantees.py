import numpy as np
import pytest
from sympy import Integer, Rational

from grader import assert_close, assert_options

QUESTIONS = ["spam", "poll", "genes", "scales", "routes", "assay"]


def test_excess_risk_example(student):
    """The example's two rules have excess risks of 0.24 and 0."""
    p, eta = np.array([0.6, 0.4]), np.array([0.2, 0.8])
    assert_close(student.excess_risk(p, eta, np.array([0, 0])), 0.24)
    assert_close(student.excess_risk(p, eta, np.array([0, 1])), 0, scale=1)


def test_recovery_example(student):
    """The bias is 0.5, the variance 2.5 and the coverage 0.75."""
    estimates, margins = np.array([1.0, 2, 4, 5]), np.array([2.0, 1, 3, 1])
    assert_close(student.recovery(estimates, margins, 2.5), (0.5, 2.5, 0.75))


def test_regret_example(student):
    """The example's regret is 3."""
    losses = np.array([[1.0, 4], [5, 2], [0, 3]])
    assert_close(student.regret(losses, np.array([1, 0, 0])), 3)


def test_type_one_error_example(student):
    """The best of 20 tests at 0.05 rejects with probability 0.6415."""
    assert_close(student.type_one_error(Rational("0.05"), Integer(20)), 0.6415, rtol=1e-4)
    assert_close(student.type_one_error(Rational("0.05"), Integer(1)), 0.05)


@pytest.mark.points(0)
def test_recovery_at_the_ends(student):
    """An interval that ends exactly at the truth covers it."""
    estimates, margins = np.array([1.0, 2, 5, 8]), np.array([2.0, 0.5, 2, 4])
    assert_close(student.recovery(estimates, margins, 3.0), (1.0, 7.5, 0.5))


@pytest.mark.points(0)
def test_choices_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.match_questions(), "abcdefg", keys=QUESTIONS)
    assert_options(student.true_statements(), "abcdefg")
