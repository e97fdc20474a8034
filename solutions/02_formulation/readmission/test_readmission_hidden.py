import numpy as np
import pytest

from grader import as_numbers, assert_choice, assert_close, require


def objective(theta, X, y, penalty):
    scores = theta[0] + X @ theta[1:]
    return np.mean(np.logaddexp(0, scores) - y * scores) + penalty / 2 * theta[1:] @ theta[1:]


def minimum(X, y, penalty):
    """By Newton's method, so that the bar does not depend on the reference's optimiser."""
    A = np.column_stack([np.ones(len(X)), X])
    ridge = np.diag([0] + [penalty] * X.shape[1])
    theta = np.zeros(A.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-A @ theta))
        curvature = A.T * (p * (1 - p)) @ A / len(y) + ridge
        theta -= np.linalg.solve(curvature, A.T @ (p - y) / len(y) + ridge @ theta)
    return objective(theta, X, y, penalty)


@pytest.mark.points(1)
def test_usable_features(student, reference):
    """The right columns are kept as inputs."""
    why = {
        "a": (
            "Not usable. The length of this stay is known only at discharge, and the score is due "
            "on admission."
        ),
        "b": (
            "Usable. Those 365 days are over when the patient arrives, so the count is already "
            "known."
        ),
        "c": "Usable. The list is made on arrival, so it is there when the score is due.",
        "d": (
            "Not usable. The illness may be there on arrival, but this code comes from a summary "
            "that is written at discharge."
        ),
        "e": (
            "Not usable. The calendar year runs on after this admission, so the count can include "
            "the very readmission that you are predicting."
        ),
        "f": (
            "Usable. The previous stay ended before this one began, so its length is already known."
        ),
    }
    assert_choice(student.usable_features(), reference.usable_features(), why=why)


@pytest.mark.points(3)
@pytest.mark.practice
def test_encode(student, reference, rng):
    """New rows are encoded by the training rows alone, whatever they hold."""
    age = 10.0 * rng.integers(4, 8)
    low, middle, high, unseen = np.cumsum(rng.integers(1, 4, 4))
    train = np.array([[age - 5], [age + 5]]), np.array([high, low])
    problems = [(*train, np.array([[age + 10], [age + 30]]), np.array([low, high]))]

    # One column has a small spread, and one is constant in training.
    numbers = rng.normal([60, 1, 3], [15, 0.1, 2], (10, 3)).round(3)
    numbers[:6, 2] = rng.integers(1, 5)
    train = numbers[:6], np.array([high, low, middle, low, high, high])
    problems.append((*train, numbers[6:], np.array([middle, unseen, high, low - 1])))
    problems.append((*train, numbers[6:7], np.array([middle])))
    for problem in problems:
        assert_close(student.encode(*problem), reference.encode(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_sigmoid(student, rng):
    """The sigmoid is right for ordinary log-odds and for huge ones."""
    p = rng.choice(np.arange(1, 20) / 20, 3, replace=False)
    z = np.concatenate([np.log(p / (1 - p)), [-1000, 1000, rng.integers(720, 990)]])
    assert_close(student.sigmoid(z), [*p, 0, 1, 1])


@pytest.mark.points(4)
@pytest.mark.practice
def test_fit(student, rng):
    """The fit reaches the least penalised cross-entropy."""
    # The first sample can be separated perfectly, so only the penalty keeps its weight finite.
    X = np.array([[-1.0], [-1.0], [0.0], [1.0]])
    problems = [(X, np.array([0, 0, 0, 1]), rng.integers(5, 21) / 100)]
    for n, readmitted, penalty in ((36, 4, 0.05), (24, 9, rng.integers(2, 6) / 10)):
        y = rng.permutation(np.arange(n) < readmitted).astype(int)
        numbers = rng.normal(size=(n, 3)) + np.outer(y, [1.5, -1, 0])
        numbers = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
        problems.append((np.hstack([numbers.round(2), rng.permutation(np.eye(2)[y])]), y, penalty))
    for X, y, penalty in problems:
        theta = as_numbers(student.fit(X, y, penalty), (X.shape[1] + 1,))
        reached, least = objective(theta, X, y, penalty), minimum(X, y, penalty)
        assert_close(reached, least, rtol=1e-5, scale=1, what="The objective at your theta")


@pytest.mark.points(2)
@pytest.mark.practice
def test_shortlist(student, rng):
    """The shortlist holds the k highest risks, with ties settled any way."""
    rows = np.array([[0.0, 2.0], [1.0, 2.0], [2.0, 1.0], [1.0, 0.0], [3.0, 0.0]])
    problems = [(np.array([-3.0, 1.0, -1.0]), rng.permutation(rows), 2)]
    for n, k in ((30, 7), (6, 1), (4, 4)):
        problems.append((rng.normal(0, 0.7, 4).round(2), rng.normal(size=(n, 3)).round(2), k))
    problems.append((np.array([-2.0, 1.0]), rng.permutation([[0.0], [1], [1], [1], [2]]), 3))
    for theta, X, k in problems:
        chosen = as_numbers(student.shortlist(theta, X, k), (k,))
        listed = np.isin(np.arange(len(X)), chosen)
        require(listed.sum() == k, f"The list needs {k} different rows, from 0 to {len(X) - 1}.")
        p = 1 / (1 + np.exp(-theta[0] - X @ theta[1:]))
        require(
            p[listed].min() >= p[~listed].max(initial=0) - 1e-9,
            "A patient who is left off your list has a higher risk than one who is on it.",
        )


@pytest.mark.points(3)
@pytest.mark.practice
def test_report(student, reference, rng):
    """Accuracy, precision and recall are right, for lists of any length."""
    small = rng.permutation([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
    problems = [(np.concatenate([np.flatnonzero(small)[:3], np.flatnonzero(1 - small)[:1]]), small)]
    y = rng.permutation(np.arange(40) < rng.integers(5, 12)).astype(int)
    problems += [(rng.permutation(40)[:k], y) for k in (15, 0, 40)]
    problems.append((np.flatnonzero(y)[:1], y))
    for problem in problems:
        assert_close(student.report(*problem), reference.report(*problem), scale=1)


@pytest.mark.points(2)
def test_formulation(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "True. Probabilities put all the patients in order, so you can take the top 200, or "
            "any other number, without refitting."
        ),
        "b": (
            "False. Precision at 200 depends only on the order of the scores. Halving every "
            "probability keeps the same list and ruins the calibration."
        ),
        "c": (
            "False. A weight describes an association in the records. A feature can mark the "
            "sicker patients without causing their return, so changing it may do nothing."
        ),
        "d": (
            "True. The log-odds are linear in the columns, and one unit of a standardised column "
            "is one training standard deviation."
        ),
        "e": (
            "False. When readmission is rare, accuracy rewards choosing nobody. The example's list "
            "is 87% accurate, against 89%, yet it finds 80 patients where the empty list finds "
            "none."
        ),
        "f": (
            "True. Cross-entropy is a proper loss: any report other than the true probability "
            "costs more on average. That is why it is used to fit probabilities."
        ),
        "g": (
            "True. A small change in `theta` nearly always leaves the same 200 patients on the "
            "list, so the gradient is zero and shows no way forward. Cross-entropy changes "
            "smoothly."
        ),
    }
    assert_choice(student.formulation(), reference.formulation(), why=why)
