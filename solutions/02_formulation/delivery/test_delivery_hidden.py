import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def orders(rng, errors):
    """Predictions with these errors, in a random order, and the actual times."""
    actual = 5.0 * rng.integers(8, 16, len(errors))
    return actual + rng.permutation(errors), actual


def mean_huber(theta, X, actual, delta):
    size = np.abs(theta[0] + X @ theta[1:] - actual)
    return np.mean(np.where(size <= delta, size**2 / 2, delta * (size - delta / 2)))


def solved_problem(rng, d, delta):
    """Orders whose best coefficients are known, as the slopes at each row of X add up to zero."""
    rows = np.vstack([np.eye(d), -np.ones(d)]) + rng.uniform(-0.2, 0.2, (d + 1, d))
    X = np.repeat(rows.round(1), 6, axis=0)
    # In units of delta: two orders far too late, one too early, and three a little early.
    delays = [[*rng.uniform(2, 25, 2), -rng.uniform(1.2, 2), -0.1, -0.4, -0.5] for _ in rows]
    theta = np.array([rng.integers(45, 60), *rng.integers(-6, 7, d)])
    return X, (theta[0] + X @ theta[1:] + delta * np.ravel(delays)).round(2), theta


@pytest.mark.points(2)
@pytest.mark.practice
def test_report(student, reference, rng):
    """Both figures are right, for orders early, late and on the edge."""
    small = [rng.integers(1, 5), -rng.integers(7, 20), 5, -5, rng.integers(7, 20)]
    for errors in (small, [*rng.normal(0, 8, 20).round(1), 5.25, -4.75], [-rng.integers(6, 30)]):
        problem = orders(rng, errors)
        assert_close(student.report(*problem), reference.report(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_flat_radius(student, reference, rng):
    """The radius is right, whichever order is nearest to an edge."""
    gap = rng.integers(1, 8) / 4
    for nearest in (5 - gap, -5 - gap, 5 + gap, gap - 5, 5):
        problem = orders(rng, [nearest, 1, -rng.integers(9, 30)])
        assert_close(student.flat_radius(*problem), reference.flat_radius(*problem), scale=5)
    problem = orders(rng, [rng.integers(12, 60)])
    assert_close(student.flat_radius(*problem), reference.flat_radius(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_lookalikes(student, rng):
    """Two sets of predictions share a hit rate, though one is far worse."""
    for n, hits, mae in (
        (4, 3, 10.0 * rng.integers(2, 7)),
        (12, int(rng.integers(2, 9)), rng.integers(65, 90) / 10),
        (3, 0, rng.integers(61, 70) / 10),
    ):
        actual = 5.0 * rng.integers(4, 13, n)
        predictions = as_numbers(student.lookalikes(actual, hits, mae), (2, n))
        require(predictions.min() >= 0, "One of your predicted times is negative.")
        near, far = np.abs(predictions - actual)
        for name, sizes in (("near", near), ("far", far)):
            assert_close(np.sum(sizes <= 5), hits, what=f"The number of hits in `{name}`")
        require(near.max() <= 6 + 1e-9, "A prediction in `near` is off by more than 6 minutes.")
        assert_close(far.mean(), mae, what="The mean absolute error of `far`")


@pytest.mark.points(2)
@pytest.mark.practice
def test_relative_charge(student, reference, rng):
    """The relative charges are right on both sides of delta."""
    large, small = 10.0 * rng.integers(2, 7), float(rng.integers(2, 5))
    for delta in (10.0, small - rng.integers(1, 8) / 8, large + 0.5):
        problem = large, small, delta
        assert_close(student.relative_charge(*problem), reference.relative_charge(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_huber_slope(student, reference):
    """The slope is right for every error and every delta."""
    r, delta = sympy.Symbol("r", real=True), sympy.Symbol("delta", positive=True)
    assert_equivalent(student.huber_slope(r, delta), reference.huber_slope(r, delta))


@pytest.mark.points(3)
@pytest.mark.practice
def test_fit_huber(student, rng):
    """The fit reaches the least mean Huber loss."""
    # Each group of three pulls both ways equally when it is predicted 2 above its usual time.
    usual = 5.0 * rng.integers(4, 7)
    X = np.repeat([[-1.0], [1.0]], 3, axis=0)
    actual = usual + np.array([0, 0, 60, 20, 20, 110])
    problems = [(X, actual, np.array([usual + 12, 10]), 4.0)]
    problems += [(*solved_problem(rng, d, delta), delta) for d, delta in ((2, 2.0), (3, 7.0))]
    for X, actual, best, delta in problems:
        theta = as_numbers(student.fit_huber(X, actual, delta), best.shape)
        reached, least = (mean_huber(one, X, actual, delta) for one in (theta, best))
        assert_close(reached, least, rtol=1e-4, scale=1, what="The mean Huber loss at your theta")


@pytest.mark.points(2)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. The hit rate is flat almost everywhere, at bad coefficients as well as good "
            "ones, so a zero gradient is no sign of a maximum."
        ),
        "b": (
            "True. Huber loss counts the size of each error, and the hit rate only its side of 5. "
            "Errors that are all 6 minutes have no hits, yet can cost less than many exact "
            "predictions and one huge miss."
        ),
        "c": (
            "False. Beyond `delta` an order's pull stops growing, but it does not vanish. Deleting "
            "the order removes that pull, and the fit can move."
        ),
        "d": (
            "True. Beyond `delta` the slope of the loss is constant, so the extra hour leaves the "
            "gradient at zero, and the same coefficients are still the best."
        ),
        "e": (
            "False. An order's pull is capped at `delta`, so a larger `delta` lets it pull harder. "
            "A huge one gives least squares."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
