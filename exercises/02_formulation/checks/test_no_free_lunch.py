import numpy as np
import pytest
from sympy import Integer

from grader import as_numbers, assert_close, assert_options, require

X, Y = np.array([3, 0]), np.array([1, 0])


def nearest_neighbour(x, y):
    distances = np.abs(np.arange(4)[:, None] - np.asarray(x))
    return np.asarray(y)[distances.argmin(axis=1)]


def test_rivals_example(student):
    """Two functions fit the example, and disagree at points 1 and 2."""
    tables = as_numbers(student.rivals(4, 2, X, Y), (2, 4))
    require(np.isin(tables, [0, 1]).all(), "With two classes, every label is 0 or 1.")
    require((tables[:, X] == Y).all(), "Both tables need the label 1 at point 3, and 0 at point 0.")
    require((tables[0, 1:3] != tables[1, 1:3]).all(), "Your tables agree at point 1 or point 2.")


def test_counting_example(student):
    """Two labelled points leave 4 functions of 16, or 27 of 243."""
    assert_close(student.count_fitting(Integer(4), Integer(2), Integer(2)), 4)
    assert_close(student.count_fitting(Integer(5), Integer(3), Integer(2)), 27)
    tables = as_numbers(student.all_fitting(4, 2, X, Y), (4, 4))
    require((tables[:, X] == Y).all(), "One of your tables does not fit the sample.")
    require(len(np.unique(tables, axis=0)) == 4, "One of your tables is listed twice.")


def test_errors_example(student, figure):
    """Over all 16 targets, the nearest neighbour's error averages 1/2."""
    two = np.array([[0, 0, 1, 1], [0, 1, 1, 1]])
    assert_close(student.off_sample_errors(nearest_neighbour, two, X), [0.0, 0.5])
    names = [f"{number:04b}" for number in range(16)]
    targets = np.array([[int(digit) for digit in name] for name in names])
    errors = as_numbers(student.off_sample_errors(nearest_neighbour, targets, X), (16,))
    chart = figure("The nearest neighbour on every target", "Target", "Off-sample error", names)
    chart.bars("Your errors", errors)
    chart.level("Their average", errors.mean())
    assert_close(errors.mean(), 0.5, what="The average of your errors")


def test_nemesis_example(student):
    """Some target makes the nearest neighbour wrong at both new points."""
    target = as_numbers(student.nemesis(nearest_neighbour, 4, 2, X, Y), (4,))
    require(np.isin(target, [0, 1]).all(), "With two classes, every label is 0 or 1.")
    require((target[X] == Y).all(), "Your target does not fit the sample.")
    wrong = nearest_neighbour(X, Y) != target
    require(wrong[1:3].all(), "The learner gets your target right at point 1 or point 2.")


@pytest.mark.points(0)
def test_counting_with_three_labels(student):
    """With three labels, five free points leave 243 functions, and two leave 9."""
    assert_close(student.count_fitting(Integer(7), Integer(3), Integer(2)), 243)
    y = np.array([2, 1])
    tables = as_numbers(student.all_fitting(4, 3, X, y), (9, 4))
    require(np.isin(tables, [0, 1, 2]).all(), "With three classes, every label is 0, 1 or 2.")
    require((tables[:, X] == y).all(), "One of your tables does not fit the sample.")
    require(len(np.unique(tables, axis=0)) == 9, "One of your tables is listed twice.")


@pytest.mark.points(0)
def test_errors_on_different_samples(student):
    """The learner is trained anew on each target's own labels."""
    targets = np.array([[0, 0, 1, 1], [1, 1, 0, 0], [2, 2, 0, 1]])
    assert_close(student.off_sample_errors(nearest_neighbour, targets, X), [0.0, 0.0, 0.5])


@pytest.mark.points(0)
def test_nemesis_with_three_labels(student):
    """With three labels too, some target defeats the nearest neighbour."""
    y = np.array([2, 1])
    target = as_numbers(student.nemesis(nearest_neighbour, 4, 3, X, y), (4,))
    require(np.isin(target, [0, 1, 2]).all(), "With three classes, every label is 0, 1 or 2.")
    require((target[X] == y).all(), "Your target does not fit the sample.")
    wrong = nearest_neighbour(X, y) != target
    require(wrong[1:3].all(), "The learner gets your target right at point 1 or point 2.")


@pytest.mark.points(0)
def test_true_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdef")
