import numpy as np
import pytest
from sympy import Integer, Rational

from grader import assert_close, assert_options

QUESTIONS = ["spam", "poll", "genes", "scales", "routes", "assay"]


def test_excess_risk_example(student):
    """The two studies have excess risks of 0.24 and 0."""
    p, decisions = np.array([0.6, 0.4]), np.array([0, 0])
    assert_close(student.excess_risk(p, np.array([0.2, 0.8]), decisions), 0.24)
    assert_close(student.excess_risk(p, np.array([0.5, 0.5]), decisions), 0, scale=1)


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
def test_matching_form(student):
    """Each of the six questions has a letter from a to g."""
    assert_options(student.match_questions(), "abcdefg", keys=QUESTIONS)


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice of statements is made of the letters a to g."""
    assert_options(student.true_statements(), "abcdefg")
