import numpy as np
import pytest

from grader import as_numbers, assert_choice, assert_close, require


def small_problem(rng):
    """Three whole-numbered rows near a line that misses the origin."""
    x = np.array([0.0, 1.0, 2.0]) + rng.integers(2)
    y = rng.integers(5, 10) + rng.integers(1, 4) * x + np.array([1, -2, 1])
    return x[:, None], y


def random_problem(rng, n, d):
    """Features that are not centred, and whose design is always well conditioned."""
    basis = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, d))]))[0]
    X = (np.sqrt(n) * basis[:, 1:] @ (np.eye(d) + 0.1) + rng.uniform(0.2, 0.5, d)).round(2)
    return X, (rng.uniform(2, 5) + X @ rng.normal(0, 2, d) + rng.normal(size=n)).round(2)


def random_curve(rng, n):
    """Well-spread points in a random order, with labels that no polynomial suits."""
    x = rng.permutation(np.linspace(-1.2, 1.5, n) + rng.uniform(-0.05, 0.05, n))
    return x.round(2), rng.normal(1, 2, n).round(2)


@pytest.mark.points(2)
@pytest.mark.practice
def test_best_in_class(student, rng):
    """Hypothesis j predicts column j; the given loss picks the best."""

    def too_low_costs_triple(predictions, y):
        error = np.subtract(predictions, y)
        return np.maximum(error, -3 * error)

    # The first is the best, and the last ties with it. The third wins under squared or absolute
    # error, or with the loss's arguments reversed.
    errors = np.array([[0, 0, 7], [3, 3, 3], [-1, -1, -1], [4, 2, 2], [7, 0, 0]])
    for count in (3, 4, 4, 5, 1):
        y = rng.integers(10, size=3)
        X = y[:, None] + rng.permutation(errors[:count]).T
        hypotheses = [lambda X, j=j: np.asarray(X)[:, j] for j in range(count)]
        index = as_numbers(student.best_in_class(hypotheses, too_low_costs_triple, X, y), ())
        require(index in np.arange(count), f"The index must be a whole number below {count}.")
        risks = too_low_costs_triple(X.T, y).mean(axis=1)
        what = "With 3 a unit for too low and 1 for too high, the mean loss of your choice"
        assert_close(risks[int(index)], risks.min(), what=what)


@pytest.mark.points(3)
@pytest.mark.practice
def test_gradient(student, reference, rng):
    """The gradient is right, for any number of features."""
    for X, y in (small_problem(rng), random_problem(rng, 7, 3), random_problem(rng, 3, 2)):
        theta = rng.choice([-3.0, -2.0, -1.0], X.shape[1] + 1)
        assert_close(student.gradient(theta, X, y), reference.gradient(theta, X, y))


@pytest.mark.points(2)
@pytest.mark.practice
def test_fit_linear(student, reference, rng):
    """The best linear function is found, intercept first."""
    for X, y in (small_problem(rng), random_problem(rng, 12, 3), random_problem(rng, 3, 2)):
        assert_close(student.fit_linear(X, y), reference.fit_linear(X, y), rtol=1e-5)


@pytest.mark.points(2)
@pytest.mark.practice
def test_descend(student, reference, rng):
    """Descent takes the right steps, and ends at the best linear function."""
    small, (X, y) = small_problem(rng), random_problem(rng, 8, 2)
    for problem in ((*small, 0.1, 2), (X, y, rng.integers(2, 9) / 100, 7), (X, y, 0.1, 0)):
        assert_close(student.descend(*problem), reference.descend(*problem), scale=max(abs(y)))
    assert_close(student.descend(X, y, 0.25, 150), reference.fit_linear(X, y), rtol=1e-5)


@pytest.mark.points(3)
@pytest.mark.practice
def test_fit_polynomial(student, reference, rng):
    """The fitted polynomial predicts rightly at new points."""
    X, y = small_problem(rng)
    problems = [(X[:, 0], y, 2), (*random_curve(rng, 10), 4), (*random_curve(rng, 5), 0)]
    for problem, size in zip(problems, (2, 6, 1), strict=True):
        predictor = student.fit_polynomial(*problem)
        require(callable(predictor), "Return a function that predicts, and not its coefficients.")
        new = rng.choice([-2.0, -1.5, -1.0, -0.5, 0.5, 1.5], size, replace=False)
        right = reference.fit_polynomial(*problem)(new)
        assert_close(predictor(new), right, rtol=1e-5, scale=1 + max(abs(right)))


@pytest.mark.points(2)
@pytest.mark.practice
def test_training_risks(student, reference, rng):
    """The training risks are right, and never rise with the degree."""
    X, y = small_problem(rng)
    for problem in ((X[:, 0], y, 1), (*random_curve(rng, 6), 5), (*random_curve(rng, 4), 0)):
        right = reference.training_risks(*problem)
        risks = as_numbers(student.training_risks(*problem), right.shape)
        require(
            np.all(np.diff(risks) <= 1e-5 * right[0]),
            "Your risk rises with the degree, though the larger class holds the earlier fit too.",
        )
        assert_close(risks, right, rtol=1e-5)


@pytest.mark.points(2)
def test_inductive_biases(student, reference):
    """Each class is matched to the assumption that it makes."""
    why = {
        "linear": (
            "This goes with f. A linear function adds up fixed effects, so each feature is worth "
            "the same whatever the others are; it assumes nothing about whether the features are "
            "independent."
        ),
        "tree": (
            "This goes with d. Two nested questions, one on age and one on income, single out the "
            "group, and the fare is constant on each side."
        ),
        "convolution": (
            "This goes with a. The same weights score every stretch of the signal, so a pattern is "
            "treated alike wherever it occurs."
        ),
        "polynomial": (
            "This goes with c. A low degree can draw a smooth curve that rises, levels off and "
            "falls, but it still rules out most functions."
        ),
    }
    assert_choice(student.inductive_biases(), reference.inductive_biases(), why=why)
