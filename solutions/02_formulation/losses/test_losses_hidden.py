import numpy as np
import pytest

from grader import assert_close


def random_cases(rng, n):
    """Whole numbers, with errors of both signs, none of them 0, 1 or 2."""
    y = rng.integers(-9, 10, n)
    return y + rng.integers(3, 10, n) * (-1) ** np.arange(n), y


def random_probabilities(rng, n, classes):
    """Rows of hundredths, all positive, each with one clear favourite."""
    rows = 1 + rng.multinomial(98 - classes, rng.dirichlet([3] * classes, n))
    rows[np.arange(n), rows.argmax(axis=1)] += 2
    return rows / 100


def regression_problems(rng):
    return random_cases(rng, 3), rng.normal(0, 2, (2, 12)), rng.normal(0, 2, (2, 1))


@pytest.mark.points(1)
@pytest.mark.practice
def test_squared(student, reference, rng):
    """The squared error is right for each case."""
    for problem in regression_problems(rng):
        assert_close(student.squared(*problem), reference.squared(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_absolute(student, reference, rng):
    """The absolute error is right for each case."""
    for problem in regression_problems(rng):
        assert_close(student.absolute(*problem), reference.absolute(*problem))


@pytest.mark.points(4)
@pytest.mark.practice
def test_huber(student, reference, rng):
    """The Huber loss is right inside, outside and at the joins."""
    y, delta = rng.integers(-9, 10, 4), int(rng.choice([3, 5, 7]))
    problems = [(y + np.array([1, -2, delta + 2, -delta - 4]), y, delta)]
    for delta in (rng.uniform(0.2, 0.8), rng.uniform(2.5, 6)):
        y = rng.normal(0, 3, 9)
        errors = delta * np.array([0, 0.6, -0.98, 1, -1, 1.02, -1.02, 1.8, -8])
        problems.append((y + errors, y, delta))
    for problem in problems:
        assert_close(student.huber(*problem), reference.huber(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_zero_one(student, reference, rng):
    """Every wrong class costs 1, however many classes there are."""
    hesitant = np.array([[0.4, 0.3, 0.2, 0.1], [0.1, 0.1, 0.2, 0.6], [0.2, 0.7, 0.1, 0.0]])
    order = rng.permutation(3)
    problems = [(hesitant[order], np.array([0, 0, 2])[order])]
    for n, classes in ((12, 2), (5, 5), (20, 3), (1, 4)):
        problems.append((random_probabilities(rng, n, classes), rng.integers(classes, size=n)))
    for problem in problems:
        assert_close(student.zero_one(*problem), reference.zero_one(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_cross_entropy(student, reference, rng):
    """The cross-entropy is right for two classes and for many."""
    for n, classes in ((2, 3), (6, 2), (4, 4), (1, 5)):
        problem = random_probabilities(rng, n, classes), rng.integers(classes, size=n)
        assert_close(student.cross_entropy(*problem), reference.cross_entropy(*problem), rtol=1e-5)


@pytest.mark.points(2)
@pytest.mark.practice
def test_cross_entropy_at_the_edges(student, reference, rng):
    """Certain and right costs 0; nearly certain and wrong costs a lot."""
    tiny = rng.integers(2, 10) / 1e6
    probabilities = np.array([[1, 0, 0], [0.5, 0.5, 0], [tiny, 0, 1 - tiny]])
    names = rng.permutation(3)
    problem = probabilities[:, names], np.full(3, names.argmin())
    assert_close(student.cross_entropy(*problem), reference.cross_entropy(*problem), rtol=1e-4)


@pytest.mark.points(2)
@pytest.mark.practice
def test_empirical_risk(student, reference, rng):
    """h adds up a row; too low costs 3 a unit, and too high costs 1."""

    def lopsided(prediction, y):
        error = np.subtract(prediction, y)
        return np.maximum(error, -3 * error)

    def row_sums(X):
        return np.sum(X, axis=1)

    for n, d in ((3, 2), (10, 4), (1, 3)):
        X = rng.integers(-5, 6, (n, d))
        errors = np.where(np.arange(n) % 3 == 1, rng.integers(1, 3, n), -rng.integers(3, 9, n))
        problem = lopsided, row_sums, X, row_sums(X) - errors
        assert_close(student.empirical_risk(*problem), reference.empirical_risk(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_empirical_risk_of_a_classifier(student, reference, rng):
    """With h(X) = X as probabilities, the mean cross-entropy is right."""
    probabilities, y = random_probabilities(rng, 4, 3), rng.integers(3, size=4)
    problem = reference.cross_entropy, np.array, probabilities, y
    assert_close(student.empirical_risk(*problem), reference.empirical_risk(*problem))
