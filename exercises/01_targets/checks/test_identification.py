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
    """With s = (0.2, 0.4), η can be as high as (0.5, 1)."""
    twins = student.labelling_twins(np.array([0.2, 0.4]))
    assert_close(twins, (1.0, [0.2, 0.4], 0.4, [0.5, 1.0]))


def test_moved_population_example(student):
    """The weights promise an error rate of 0.16, and your table has 0.4."""
    source = np.array([[0.72, 0.04], [0.08, 0.16]])
    table = as_numbers(student.moved_population(source, np.array([0, 1]), 0.6, 0.24), (2, 2))
    assert_table(table)
    assert_close(table[:, 1].sum(), 0.6, what="Your table's prevalence")
    assert_close(table[0, 1] + table[1, 0], 0.4, what="The error rate on your table")


@pytest.mark.points(0)
def test_obstacles_form(student):
    """Each of the letters a to f has one of the three words."""
    assert_options(student.obstacles(), ["identification", "estimation", "optimisation"], "abcdef")
