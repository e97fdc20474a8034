import numpy as np
import pytest
from sympy import Rational

from grader import as_numbers, assert_close, assert_options, require

VALUES, PROBS = np.array([1.0, 10.0, 0.0]), np.array([0.35, 0.25, 0.4])
ETA = Rational(1, 5)


def test_brier_risk_example(student):
    """At η = 0.2, reports of 0.5 and 0.1 have Brier risks 0.25 and 0.17."""
    assert_close(student.brier_risk(Rational(1, 2), ETA), 0.25)
    assert_close(student.brier_risk(Rational(1, 10), ETA), 0.17)


def test_log_risk_example(student):
    """The same reports have log risks 0.6931 and 0.5448."""
    assert_close(student.log_risk(Rational(1, 2), ETA), 0.6931472)
    assert_close(student.log_risk(Rational(1, 10), ETA), 0.5448054)


def test_constant_risk_example(student):
    """Predicting 1 has the risks 20.65, 2.65 and 0.65."""
    for loss, risk in (("squared", 20.65), ("absolute", 2.65), ("zero_one", 0.65)):
        assert_close(student.constant_risk(VALUES, PROBS, 1.0, loss), risk)


def test_best_constant_example(student):
    """The three losses ask for 2.85, 1 and 0."""
    for loss, best in (("squared", 2.85), ("absolute", 1.0), ("zero_one", 0.0)):
        assert_close(student.best_constant(VALUES, PROBS, loss), best, scale=10)


@pytest.mark.points(0)
def test_disagreement_by_your_functions(student):
    """By your own risks, the two losses disagree about 2 and 5."""
    values, probs = as_numbers(student.disagreement(2.0, 5.0), (2, None))
    require(probs.min() >= -1e-12, "A probability cannot be negative.")
    assert_close(probs.sum(), 1.0, what="The sum of your probabilities")
    for loss, better, worse in (("squared", 2.0, 5.0), ("absolute", 5.0, 2.0)):
        low, high = (
            as_numbers(student.constant_risk(values, probs, c, loss), ()) for c in (better, worse)
        )
        require(low < high, f"Under {loss} error, {better:g} must have less risk than {worse:g}.")


@pytest.mark.points(0)
def test_best_constant_second_example(student):
    """On five unequally likely values, absolute error asks for 7."""
    values, probs = np.array([4.0, -1, 9, 2, 7]), np.array([0.1, 0.15, 0.35, 0.1, 0.3])
    assert_close(student.best_constant(values, probs, "absolute"), 7.0, scale=10)


@pytest.mark.points(0)
def test_best_report_by_your_functions(student):
    """By your own Brier and log risks, no nearby report beats your best."""
    values, probs = np.array([1.0, 0.0]), np.array([0.2, 0.8])
    for loss, risk in (("brier", student.brier_risk), ("log", student.log_risk)):
        best = float(as_numbers(student.best_constant(values, probs, loss), ()))
        require(0.02 < best < 0.98, f"Under {loss} loss, {best:g} is not the best report.")
        reports = [Rational(round(1000 * best) + step, 1000) for step in (0, -10, 10)]
        yours, *nearby = (as_numbers(risk(q, ETA), ()) for q in reports)
        require(yours <= min(nearby), f"Under {loss} loss, a report near {best:g} has less risk.")


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
