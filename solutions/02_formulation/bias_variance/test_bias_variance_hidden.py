import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent


def positions(rng, shape):
    """Odd hundredths, which lie on no edge of 2, 3, 5 or 10 bins."""
    return rng.choice(np.arange(1, 100, 2), shape) / 100


def random_table(rng, fits, points):
    """Round numbers, so that a student can follow a practice run by hand."""
    predictions = rng.choice(np.arange(-20.0, 21.0), (fits, points), replace=False) / 2
    return predictions, rng.integers(-5, 6, points) * 1.0, rng.integers(2, 9, points) * 1.0


@pytest.mark.points(3)
@pytest.mark.practice
def test_shrunk_mean_terms(student, reference):
    """The shrunk mean's three terms are right for every weight."""
    (w, mu), v = sympy.symbols("w mu", real=True), sympy.Symbol("v", positive=True)
    problem = (w, mu, v, sympy.Symbol("n", positive=True, integer=True))
    assert_equivalent(student.shrunk_mean_terms(*problem), reference.shrunk_mean_terms(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_refit(student, reference, rng):
    """Each set's step function predicts the mean of each bin."""
    for sets, n, bins, points in ((2, 4, 2, 2), (1, 3, 1, 3), (3, 12, 3, 7), (4, 30, 5, 12)):
        xs = positions(rng, (sets, n))
        xs[:, :bins] = ((rng.permutation(bins) + 0.5) / bins).round(2)  # no bin is empty
        problem = (xs, rng.integers(1, 20, (sets, n)) * 1.0, bins, positions(rng, points))
        assert_close(student.refit(*problem), reference.refit(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_refit_at_the_edges(student, reference, rng):
    """Empty bins, and values on the edge of a bin, follow the statement."""
    on_edges = np.array([[0.0, 0.25, 0.4, 0.5], [0.75, 0.9, 0.25, 0.25]])
    for xs, bins, points in (
        (on_edges, 4, np.array([0.75, 0.0, 0.5, 0.25, 0.99])),
        (positions(rng, (3, 3)), 10, positions(rng, 12)),
    ):
        ys = rng.choice(np.arange(1.0, 30.0), xs.shape, replace=False)
        assert_close(student.refit(xs, ys, bins, points), reference.refit(xs, ys, bins, points))


@pytest.mark.points(2)
@pytest.mark.practice
def test_mean_risk(student, reference, rng):
    """The mean risk is right for tables of any shape."""
    for shape in ((2, 3), (4, 4), (1, 3), (5, 1)):
        problem = random_table(rng, *shape)
        assert_close(student.mean_risk(*problem), reference.mean_risk(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_decompose(student, reference, rng):
    """The squared bias, the variance and the noise are each right."""
    for shape in ((2, 3), (4, 4), (5, 1), (6, 5)):
        problem = random_table(rng, *shape)
        assert_close(student.decompose(*problem), reference.decompose(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_identities(student, reference, rng):
    """The terms add up to the risk, and are right in extreme cases."""
    predictions, truth, noise = random_table(rng, 3, 4)
    total = as_numbers(student.decompose(predictions, truth, noise), (3,)).sum()
    assert_close(
        total, reference.mean_risk(predictions, truth, noise), what="The sum of your terms"
    )
    for table in (predictions[[0, 0, 0]], np.array([truth - 2, truth + 2])):
        problem = (table, truth, noise)
        assert_close(student.decompose(*problem), reference.decompose(*problem))


@pytest.mark.points(2)
def test_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Two flat steps cannot follow a sine curve, however well their heights are "
            "estimated. More rows lower the variance, but this bias needs more bins."
        ),
        "b": (
            "True. With 32 steps the class can follow the curve closely, but each height rests on "
            "only about three rows, so the variance is the term that more rows can cut."
        ),
        "c": (
            "False. The risk includes the variance too, and a method can save a little bias at the "
            "price of much more variance."
        ),
        "d": (
            "False. The variance is measured at a fixed point, from one training set to another. A "
            "very wiggly curve that came out the same every time would have none."
        ),
        "e": (
            "False. The noise is the variance of Y at an exact x, which is 0.49 whatever the "
            "model. Narrower bins follow the mean more closely, and that lowers the bias."
        ),
        "f": (
            "True. With 2 bins the squared bias is large, and with 32 the variance is. With 8 both "
            "are small, and so is their sum."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
