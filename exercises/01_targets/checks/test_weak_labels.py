import numpy as np
import pytest
from sympy import Rational

from grader import as_numbers, assert_close, assert_options


def percent(*values):
    return [Rational(value, 100) for value in values]


def test_weights_example(student):
    """The classes' rates are (0.8, 0.1), and the weights (-0.92, 1.12)."""
    assert_close(student.unmix(*percent(66, 31, 80, 30)), (0.8, 0.1))
    assert_close(student.risk_weights(*percent(80, 30, 40)), (-0.92, 1.12))


def test_estimate_example(student):
    """Flagging 33 of 50 rows and 31 of 100 gives an estimate of 0.14."""
    flags_a, flags_b = np.repeat([1, 0], [33, 17]), np.repeat([1, 0], [31, 69])
    assert_close(student.estimate_risk(flags_a, flags_b, 0.8, 0.3, 0.4), 0.14)


def test_variance_example(student, figure):
    """The variance grows from 0.00648 to 0.837 as the prevalences close in."""
    shares = [0.3, 0.4, 0.5, 0.6, 0.7, 0.75]
    variances = [
        student.estimate_variance(0.66, 0.1 + 0.7 * share, 50, 100, 0.8, share, 0.4)
        for share in shares
    ]
    variances = as_numbers(variances, (6,))
    chart = figure(
        "Your variance when A has the prevalence 0.8",
        x="Prevalence in B",
        y="Variance of the estimate",
        log_y=True,
    )
    chart.line("50 rows from A, 100 from B", shares, variances)
    assert_close(variances[0], 0.0064818048, what="Your variance at 0.3")
    assert_close(variances[-1], 0.837048, what="Your variance at 0.75")


def test_comparisons_example(student):
    """Strengths of 0 and ln 3 win 25% and 75% of the time, as do your twins."""
    wins = np.array([[0.5, 0.25], [0.75, 0.5]])
    assert_close(student.win_probabilities(np.log([1.0, 3.0])), wins)
    assert_twins(student, wins, 2.0)


def assert_twins(student, wins, gap):
    first, second = as_numbers(student.strength_twins(wins, gap), (2, len(wins)))
    for name, strengths in (("first", first), ("second", second)):
        produced = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
        assert_close(produced, wins, what=f"The table that your {name} strengths produce")
    assert_close(second.mean() - first.mean(), gap, what="The rise in the mean strength")


@pytest.mark.points(0)
def test_twins_of_three_items(student):
    """Your twins also fit three items, with a gap of -0.5."""
    wins = np.array([[0.5, 0.8, 4 / 7], [0.2, 0.5, 0.25], [3 / 7, 0.75, 0.5]])
    assert_twins(student, wins, -0.5)


@pytest.mark.points(0)
def test_estimate_of_tiny_samples(student):
    """With B the richer in positives, five rows can give an estimate of -0.52."""
    flags_a, flags_b = np.array([0, 0, 0]), np.array([1, 1])
    assert_close(student.estimate_risk(flags_a, flags_b, 0.3, 0.8, 0.4), -0.52)


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdefg")
