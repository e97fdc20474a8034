import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require

Q, ETA = sympy.symbols("q eta", positive=True)
DOMAIN = dict.fromkeys(("q", "eta"), sympy.Interval.open(0, 1))


def random_distribution(rng, size):
    """Round numbers, out of order, whose median is neither the mode nor the middle value."""
    while True:
        values = rng.choice(np.arange(-9.0, 20.0), size, replace=False)
        counts = 1 + rng.multinomial(20 - size, rng.dirichlet([1] * size))
        order = np.argsort(values)
        below = np.cumsum(counts[order])
        median = order[np.searchsorted(below, 10)]
        others = (np.median(values), values[np.searchsorted(np.cumsum(counts), 10)])
        if 10 not in below and counts[median] < counts.max() and values[median] not in others:
            return values, counts / 20


def assert_best(student, reference, values, probs, loss):
    def risk(c):
        if loss == "log":
            return -probs @ np.log(np.where(values == 1, c, 1 - c))
        return reference.constant_risk(values, probs, c, loss.replace("brier", "squared"))

    c = float(as_numbers(student.best_constant(values, probs, loss), ()))
    require(
        loss != "log" or 0 < c < 1,
        f"A report of {c:g} has no finite log risk when both outcomes can happen.",
    )
    least = risk(reference.best_constant(values, probs, loss))
    assert_close(risk(c), least, scale=least or 1, what=f"The risk of your prediction {c:.6g}")


@pytest.mark.points(2)
@pytest.mark.practice
def test_brier_risk(student, reference):
    """The Brier risk is right for every report and every η."""
    assert_equivalent(student.brier_risk(Q, ETA), reference.brier_risk(Q, ETA), DOMAIN)


@pytest.mark.points(2)
@pytest.mark.practice
def test_log_risk(student, reference):
    """The log risk is right for every report and every η."""
    assert_equivalent(student.log_risk(Q, ETA), reference.log_risk(Q, ETA), DOMAIN)


@pytest.mark.points(2)
@pytest.mark.practice
def test_constant_risk(student, reference, rng):
    """The three risks are right, whether or not Y can equal c."""
    values, probs = random_distribution(rng, 4)
    for c in (float(values[1]), float(np.sort(values)[1]) + 0.25):
        for loss in ("squared", "absolute", "zero_one"):
            problem = values, probs, c, loss
            assert_close(student.constant_risk(*problem), reference.constant_risk(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_best_under_smooth_losses(student, reference, rng):
    """Your prediction is best under squared, Brier and log loss."""
    for size in (4, 6):
        assert_best(student, reference, *random_distribution(rng, size), "squared")
    for loss in ("brier", "log"):
        eta = rng.integers(5, 45) / 100
        for values in ([0.0, 1.0], [1.0, 0.0]):
            assert_best(student, reference, np.array(values), np.array([1 - eta, eta]), loss)


@pytest.mark.points(2)
@pytest.mark.practice
def test_best_under_other_losses(student, reference, rng):
    """It is best under absolute error and zero-one loss, ties included."""
    problems = [random_distribution(rng, size) for size in (4, 7)]
    values = problems[0][0]
    problems.append((values, np.full(4, 0.25)))
    eta = rng.integers(55, 95) / 100
    problems.append((np.array([0.0, 1.0]), np.array([1 - eta, eta])))
    for problem in problems:
        for loss in ("absolute", "zero_one"):
            assert_best(student, reference, *problem, loss)


@pytest.mark.points(3)
@pytest.mark.practice
def test_disagreement(student, rng):
    """On your distribution the two losses rank a and b oppositely."""
    low, high = np.sort(rng.choice(np.arange(1.0, 10.0), 2, replace=False)).tolist()
    far = float(rng.integers(-900, -100))
    for a, b in ((low, high), (high, low), (far, far + 0.5), (-far, far)):
        values, probs = as_numbers(student.disagreement(a, b), (2, None))
        require(np.all(probs >= -1e-12), "A probability cannot be negative.")
        assert_close(probs.sum(), 1.0, what="The sum of your probabilities")
        # The risk of b less that of a, in forms that a very distant value cannot swamp.
        near = values.clip(min(a, b), max(a, b))
        squared = probs @ (2 * values - a - b) / (a - b)
        absolute = probs @ (abs(near - b) - abs(near - a)) / abs(a - b)
        require(
            squared > 1e-9,
            f"Squared error does not prefer a = {a:g} to b = {b:g} on your distribution. "
            "Where is its best prediction?",
        )
        require(
            absolute < -1e-9,
            f"Absolute error does not prefer b = {b:g} to a = {a:g} on your distribution. "
            "Where is its best prediction?",
        )


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "True. Zero-one loss asks only which value is likeliest, and not by how much, so both "
            "call for 1."
        ),
        "b": (
            "False. Absolute error is least at a median, so at η = 0.8 it rewards the report 1 "
            "over the honest 0.8."
        ),
        "c": (
            "False. Both are least at η, but they can rank other reports differently. At η = 0.1, "
            "Brier loss prefers 0.001 to 0.25, while log loss punishes the overconfident 0.001 "
            "more."
        ),
        "d": (
            "True. The best prediction is the mean, which moves with every value that has positive "
            "probability. It is the median that can ignore how far out a value lies."
        ),
        "e": (
            "False. The risk is a parabola in the prediction, with a single lowest point at the "
            "mean. Ties can happen under absolute error and zero-one loss."
        ),
        "f": (
            "True. A median need not be a value of Y: for a fair coin, every number from 0 to 1 "
            "has the least risk, 0.5."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
