import numpy as np
import pytest
from sympy import Rational

from grader import as_numbers, assert_close, assert_options, require


def assert_table(table):
    require(table.min() >= -1e-12, "A probability cannot be negative.")
    assert_close(table.sum(), 1.0, what="The sum of your table")


def test_recover_example(student):
    """With s = 0.2 and c = 0.5, the two probabilities are 0.4 and 0.25."""
    assert_close(student.recover(Rational(1, 5), Rational(1, 2)), (0.4, 0.25))


def test_feature_twins_example(student):
    """Two tables share P(X) = (0.6, 0.4), with η higher by 0.5 in one."""
    p = np.array([0.6, 0.4])
    first, second = as_numbers(student.feature_twins(p, 0.5), (2, 2, 2))
    for table in (first, second):
        assert_table(table)
        assert_close(table.sum(axis=1), p, what="Your table's distribution of X")
    assert_close((second[:, 1] - first[:, 1]) / p, [0.5, 0.5], what="The rise in η")


def test_labelling_twins_example(student):
    """Your twins give s = (0.2, 0.4), and lie beyond the example's."""
    s = np.array([0.2, 0.4])
    twins = student.labelling_twins(s)
    require(
        isinstance(twins, tuple | list) and len(twins) == 4,
        "Return four things: c_for_low, eta_low, c_for_high, eta_high.",
    )
    for name, c, eta in (("low", *twins[:2]), ("high", *twins[2:])):
        c, eta = as_numbers(c, (), f"c_for_{name}"), as_numbers(eta, (2,), f"eta_{name}")
        require(
            all(0 < value <= 1 + 1e-9 for value in (c, *eta)),
            f"In your {name} population, c and η must be above 0 and at most 1.",
        )
        assert_close(c * eta, s, what=f"The s that your {name} population produces")
        require(
            eta[0] < 0.25 if name == "low" else eta[0] > 0.4,
            f"Your eta_{name} must be {name}er than in both of the example's populations.",
        )


def test_moved_population_example(student):
    """The weights promise an error rate of 0.16, and your table has 0.4."""
    source = np.array([[0.72, 0.04], [0.08, 0.16]])
    table = as_numbers(student.moved_population(source, np.array([0, 1]), 0.6, 0.24), (2, 2))
    assert_table(table)
    assert_close(table[:, 1].sum(), 0.6, what="Your table's prevalence")
    assert_close(table[0, 1] + table[1, 0], 0.4, what="The error rate on your table")


@pytest.mark.points(0)
def test_moved_population_second_example(student):
    """With three rows, a promise of 0.3 and a gap of -0.1, your table has 0.2."""
    source = np.array([[0.3, 0.1], [0.2, 0.1], [0.1, 0.2]])
    table = as_numbers(student.moved_population(source, np.array([0, 0, 1]), 0.4, -0.1), (3, 2))
    assert_table(table)
    assert_close(table[:, 1].sum(), 0.4, what="Your table's prevalence")
    error = table[0, 1] + table[1, 1] + table[2, 0]
    assert_close(error, 0.2, scale=1, what="The error rate on your table")


@pytest.mark.points(0)
def test_obstacles_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.obstacles(), ["identification", "estimation", "optimisation"], "abcde")
