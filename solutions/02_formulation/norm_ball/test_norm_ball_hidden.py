import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def risk(w, X, y):
    return np.mean(np.logaddexp(0, (1 - 2 * y) * (X @ w)))


def curvature(w, X, penalty):
    p = (1 + np.tanh(X @ w / 2)) / 2
    return X.T * (p * (1 - p)) @ X / len(X) + penalty * np.eye(len(w))


def penalised(X, y, penalty):
    """By Newton's method, so that the bar does not depend on the reference's optimiser."""
    w = np.zeros(X.shape[1])
    for _ in range(20):
        gradient = X.T @ ((1 + np.tanh(X @ w / 2)) / 2 - y) / len(y) + penalty * w
        w -= np.linalg.solve(curvature(w, X, penalty), gradient)
    return w


def best_in_ball(X, y, radius):
    """For a ball that binds: the penalised fit whose length is the radius."""
    weak, strong = 1e-4, 100
    for _ in range(40):
        middle = np.sqrt(weak * strong)
        if np.linalg.norm(penalised(X, y, middle)) > radius:
            weak = middle
        else:
            strong = middle
    return penalised(X, y, strong)


def overlapping(rng, n, d):
    """A sample and its free minimum, which is curved enough for the statement's recipe to reach."""
    while True:
        X = (rng.normal(size=(n, d)) * np.linspace(1.4, 0.7, d)).round(1).clip(-2, 2)
        y = (X.sum(axis=1) + rng.logistic(size=n) > 0).astype(int)
        if np.linalg.eigvalsh(X.T @ X / n)[0] < 0.1 or np.linalg.norm(penalised(X, y, 0.01)) > 2.5:
            continue
        if np.linalg.norm(penalised(X, y, 1e-3)) > 3:
            continue
        free = penalised(X, y, 0)
        if np.linalg.norm(free) > 1.2 and np.linalg.eigvalsh(curvature(free, X, 0))[0] > 0.02:
            return X, y, free


def separable(rng):
    a, b = rng.integers(5, 11, 2) / 10
    return np.array([[a, 0.0], [0.0, -b], [-1.0, 1.0]]), np.array([1, 1, 0])


@pytest.mark.points(2)
@pytest.mark.practice
def test_project(student, reference, rng):
    """Points outside the ball, inside it and on its edge are projected rightly."""
    for d, share in ((2, 0.4), (3, 1.5), (5, 0.9), (1, 0.5), (4, 1)):
        w = rng.integers(1, 10, d) * rng.choice([-0.5, 0.5], d)
        radius = round(share * float(np.linalg.norm(w)), 2 if share != 1 else 15)
        assert_close(student.project(w, radius), reference.project(w, radius))
    assert_close(student.project(np.zeros(2), int(rng.integers(1, 9)) / 4), [0.0, 0.0])


@pytest.mark.points(2)
@pytest.mark.practice
def test_risk_and_gradient(student, reference, rng):
    """The risk and its gradient are right, for ordinary log-odds and huge ones."""
    problems = []
    for n, d in ((3, 2), (12, 4), (2, 1)):
        X, y = rng.normal(size=(n, d)).round(1), rng.permutation(np.arange(n) % 2)
        problems.append((rng.normal(size=d).round(1), X, y))
    X = np.array([[2.0], [-1.5], [1.0], [-2.0], [0.1]])
    problems.append((np.array([float(rng.integers(40, 51))]), X, np.array([0, 1, 1, 0, 0])))
    for problem in problems:
        answer = student.risk_and_gradient(*problem)
        assert_close(answer, reference.risk_and_gradient(*problem), scale=1)


@pytest.mark.points(3)
@pytest.mark.practice
def test_fit(student, rng):
    """The fit stays in the ball and reaches its least risk, whether or not it binds."""
    X, y, free = overlapping(rng, 20, 3)
    problems = [
        (*separable(rng), int(rng.integers(3, 7)) / 2),
        (X, y, int(rng.integers(4, 11)) / 10),
    ]
    problems = [(*problem, best_in_ball(*problem)) for problem in problems]
    problems.append((X, y, 5.0, free))
    for X, y, radius, best in problems:
        w = as_numbers(student.fit(X, y, radius), best.shape)
        length = np.linalg.norm(w)
        require(length <= radius + 1.1e-6, f"Your w has length {length:.7g}: outside the ball.")
        what = "The training risk at your w"
        assert_close(risk(w, X, y), risk(best, X, y), rtol=1.1e-5, scale=1, what=what)


@pytest.mark.points(1)
@pytest.mark.practice
def test_training_risks(student, rng):
    """Each radius gets its least training risk, in the order given."""
    X, y, free = overlapping(rng, 12, 2)
    small, middle = int(rng.integers(1, 5)) / 10, int(rng.integers(7, 12)) / 10
    best = [best_in_ball(X, y, middle), free, best_in_ball(X, y, small)]
    answer = student.training_risks(X, y, [middle, 5.0, small])
    assert_close(answer, [risk(w, X, y) for w in best], rtol=1.1e-5, scale=1)


@pytest.mark.points(2)
@pytest.mark.practice
def test_matching_penalty(student, rng):
    """The penalty is recovered from the weights, and is 0 if the ball does not bind."""
    X, y, _ = overlapping(rng, 12, 2)
    problems = [(*separable(rng), rng.integers(1, 10) / 20), (X, y, rng.integers(11, 30) / 10)]
    # A column of zeros gets a weight of 0, which says nothing about the penalty.
    problems += [(X, y, 0.0), (np.insert(X, 0, 0, axis=1), y, rng.integers(1, 10) / 100)]
    for X, y, penalty in problems:
        answer = student.matching_penalty(penalised(X, y, penalty), X, y)
        assert_close(answer, penalty, rtol=1.1e-6, scale=1)


@pytest.mark.points(2)
@pytest.mark.practice
def test_two_rows(student, reference):
    """The risk and the penalty on two rows are right for every a and radius."""
    a, radius = sympy.symbols("a radius", positive=True)
    assert_equivalent(student.two_rows(a, radius), reference.two_rows(a, radius))


@pytest.mark.points(2)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": "True. The larger ball holds the smaller one's best `w`, so it does at least as well.",
        "b": (
            "False. More room also lets the weights follow the accidents of the sample. If the "
            "labels are coin flips, the best weights for new rows are all 0."
        ),
        "c": (
            "False. Once the ball holds the minimum over all `w`, the fit stays there. In the "
            "example, a radius of 4 gives a length of 2.42."
        ),
        "d": (
            "False. Projection finds the nearest point, and not the one with the least risk. In "
            "the example's table, the direction of the best `w` turns as the ball grows."
        ),
        "e": (
            "True. Stretching a `w` that separates the sample takes the risk as near 0 as you "
            "like, while within any one ball it stays above some positive number."
        ),
        "f": (
            "False. In centimetres a weight 100 times smaller has the same effect, so the ball "
            "restrains that feature far less. This is why features are standardised first."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)


@pytest.mark.points(2)
def test_first_model(student, reference):
    """The sound reasons are chosen, and no others."""
    why = {
        "a": (
            "Sound. With 150 rows, a very flexible fit depends heavily on which patients were "
            "drawn. A small class accepts some bias to avoid that."
        ),
        "b": (
            "Unsound. If the outcome turns on a threshold or on a combination of features, trees "
            "can win even with few rows. Only held-out rows can tell."
        ),
        "c": (
            "Unsound. A weight describes an association in the records. A feature can mark the "
            "sicker patients without making them sick."
        ),
        "d": (
            "Sound. The log-odds are linear, so a feature's effect on them is the same for "
            "everybody. In a sum of trees it can depend on all the other features."
        ),
        "e": (
            "Unsound. A round ball shrinks the weights but hardly ever makes one exactly 0. That "
            "takes a limit with corners, such as one on the sum of their absolute values."
        ),
    }
    assert_choice(student.first_model(), reference.first_model(), why=why)
