import numpy as np
import pytest
from sympy import Rational

from grader import as_numbers, assert_close, assert_options, require

P, ETA = np.array([0.6, 0.4]), np.array([0.2, 0.8])


def test_price_example(student):
    """Rounding costs 0.04, at η = 0.2 and at η = 0.8."""
    assert_close(student.price_of_rounding(Rational(1, 5)), 0.04)
    assert_close(student.price_of_rounding(Rational(4, 5)), 0.04)


def test_zero_one_risk_example(student):
    """The best decisions have risk 0.20, and always deciding 0 has 0.44."""
    assert_close(student.zero_one_risk(P, ETA, np.array([0, 1])), 0.2)
    assert_close(student.zero_one_risk(P, ETA, np.array([0, 0])), 0.44)


def test_brier_risk_example(student, figure):
    """The best scores have Brier risk 0.16, and the hard decisions 0.20."""
    highs = [0.55, 0.6, 0.7, 0.8, 0.9, 1.0]
    risks = [student.brier_risk(P, ETA, np.array([round(1 - high, 2), high])) for high in highs]
    chart = figure("Scores (1 − s, s) that all make the same decisions", "Score s", "Brier risk")
    chart.line("Your Brier risk", highs, risks)
    assert_close(student.brier_risk(P, ETA, np.array([0.2, 0.8])), 0.16)
    assert_close(student.brier_risk(P, ETA, np.array([0.0, 1.0])), 0.2)


def test_best_risks_example(student):
    """The least risks are 0.20 and 0.16."""
    assert_close(student.best_risks(P, ETA), (0.2, 0.16))


@pytest.mark.points(0)
def test_better_scores_by_your_functions(student):
    """By your own Brier risk, you improve on the scores 0.7 and 0.9."""
    old = np.array([0.7, 0.9])
    new = as_numbers(student.better_scores(P, ETA, old), (2,))
    require(new.max() <= 1, "A score must lie between 0 and 1.")
    require(new.min() >= 0.5, "The old scores decide 1 at both values of X, and so must yours.")
    before, after = (as_numbers(student.brier_risk(P, ETA, one), ()) for one in (old, new))
    require(after < before, "Your scores must have less Brier risk than the old ones.")


@pytest.mark.points(0)
def test_best_risks_second_example(student):
    """With three unequal values of X, the least risks are 0.22 and 0.1545."""
    p, eta = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.6, 0.75])
    assert_close(student.best_risks(p, eta), (0.22, 0.1545))


@pytest.mark.points(0)
def test_better_scores_keep_a_bad_decision(student):
    """You improve on the scores 0.35 and 0.1, and still decide 0 at both."""
    old = np.array([0.35, 0.1])
    new = as_numbers(student.better_scores(P, ETA, old), (2,))
    require(new.min() >= -1e-12, "A score must lie between 0 and 1.")
    require(
        new.max() < 0.5,
        "The old scores decide 0 at both values of X, and so must yours. "
        "A score decides 1 if it is at least 1/2.",
    )
    before, after = (as_numbers(student.brier_risk(P, ETA, one), ()) for one in (old, new))
    require(after < before, "Your scores must have less Brier risk than the old ones.")


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
