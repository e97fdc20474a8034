import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent

POPULATION = (*sympy.symbols("a b c", real=True), sympy.Symbol("w", positive=True))
TERMS = ("estimation error", "approximation error", "noise")
RTOL = 1e-3  # the grid and the exact integral both pass


def random_sets(rng, sets, rows):
    """Round numbers. Any first few x are spread over the interval, so that every fit is stable."""
    xs = ((rng.random((sets, 1)) + 0.618 * np.arange(rows)) % 1 * 2 - 1).round(2)
    return xs, rng.normal(1 + 2 * xs, 1).round(1)


def assert_terms(given, right, whose):
    """Term by term, so that a large one cannot hide an error in a small one."""
    for name, yours, term in zip(TERMS, given, right, strict=True):
        term = round(term, 12)
        assert_close(yours, term, rtol=RTOL, scale=max(term, 0.01), what=f"{whose} {name}")


@pytest.mark.points(2)
@pytest.mark.practice
def test_best_line(student, reference):
    """The best line is right for every parabola and every range."""
    assert_equivalent(student.best_line(*POPULATION), reference.best_line(*POPULATION))


@pytest.mark.points(3)
@pytest.mark.practice
def test_approximation_error(student, reference):
    """The approximation error is right for every parabola and range."""
    answer = student.approximation_error(*POPULATION)
    assert_equivalent(answer, reference.approximation_error(*POPULATION))


@pytest.mark.points(3)
@pytest.mark.practice
def test_split_risk(student, reference, rng):
    """Each term is right for lines, quadratics and higher degrees."""
    for degree in (1, 2, 3, 8):
        coefficients = rng.choice(np.arange(-25, 26, 2) / 10, degree + 1)
        answer = as_numbers(student.split_risk(coefficients), (3,))
        assert_terms(answer, reference.split_risk(coefficients), "Your")


@pytest.mark.points(2)
@pytest.mark.practice
def test_split_risk_at_the_edges(student, reference, rng):
    """Constants are a class, and the best line has no estimation error."""
    constant = rng.integers(15, 40, 1) / 10
    for coefficients in (constant, np.array([7 / 6, 2]), np.append(constant, 0)):
        answer = as_numbers(student.split_risk(coefficients), (3,))
        assert_terms(answer, reference.split_risk(coefficients), "Your")


@pytest.mark.points(4)
@pytest.mark.practice
def test_learning_curve(student, reference, rng):
    """Each size averages the splits of the fits to its first rows."""
    for sets, degree, sizes in ((2, 1, [3, 5]), (1, 0, [1]), (3, 2, [12, 4, 8]), (2, 8, [40, 25])):
        problem = (*random_sets(rng, sets, max(sizes)), degree, sizes)
        answer = as_numbers(student.learning_curve(*problem), (len(sizes), 3))
        for n, row, right in zip(sizes, answer, reference.learning_curve(*problem), strict=True):
            assert_terms(row, right, f"At size {n}, your")


@pytest.mark.points(2)
def test_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "True. Degree 8 has no approximation error, so its risk tends to 0.49 as its "
            "estimation error shrinks. No line gets below 0.49 + 1/45."
        ),
        "b": (
            "False. Degree 2 already holds `m`, so both approximation errors are 0. A larger class "
            "cannot raise that term, but it need not lower it."
        ),
        "c": (
            "False. The noise belongs to the new row that you predict, and stays at 0.49. What "
            "averages out over many training rows is the estimation error."
        ),
        "d": (
            "True. Which line is best depends on where X falls. The wider range gives more weight "
            "to the ends of the parabola, and the intercept rises from 7/6 to 5/3."
        ),
        "e": (
            "True. Even the best line pays the noise and its approximation error, 0.49 + 1/45 or "
            "about 0.512, and more rows remove neither."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
