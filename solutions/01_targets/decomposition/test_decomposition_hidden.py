import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_close, assert_equivalent


def random_problem(rng, rows, columns):
    """Round numbers, so that a student can follow a practice run by hand."""
    joint = (1 + rng.multinomial(100 - rows * columns, rng.dirichlet([2] * rows * columns))) / 100
    y_values = rng.choice(np.arange(-9, 10) / 2, columns, replace=False)
    return joint.reshape(rows, columns), y_values, rng.choice(np.arange(-35, 36, 2) / 10, rows)


@pytest.mark.points(3)
@pytest.mark.practice
def test_conditional_risk(student, reference):
    """The conditional risk is right for every prediction, mean and variance."""
    (g, m), v = sympy.symbols("g m", real=True), sympy.Symbol("v", nonnegative=True)
    assert_equivalent(student.conditional_risk(g, m, v), reference.conditional_risk(g, m, v))


@pytest.mark.points(3)
@pytest.mark.practice
def test_conditional_mean(student, reference, rng):
    """The conditional means are right for tables of any shape."""
    for shape in ((2, 3), (3, 3), (1, 4)):
        joint, y_values, _ = random_problem(rng, *shape)
        right = reference.conditional_mean(joint, y_values)
        assert_close(student.conditional_mean(joint, y_values), right, scale=max(abs(y_values)))


@pytest.mark.points(3)
@pytest.mark.practice
def test_population_risk(student, reference, rng):
    """The risk is right for tables of any shape."""
    for shape in ((3, 2), (3, 3), (2, 1)):
        problem = random_problem(rng, *shape)
        assert_close(student.population_risk(*problem), reference.population_risk(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_decompose(student, reference, rng):
    """The excess and the irreducible error are each right."""
    for shape in ((2, 3), (4, 4), (3, 1)):
        problem = random_problem(rng, *shape)
        assert_close(student.decompose(*problem), reference.decompose(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_terms_add_up(student, reference, rng):
    """The terms add up to the risk, and the second does not depend on g."""
    joint, y_values, g = random_problem(rng, 3, 4)
    first, second = (as_numbers(student.decompose(joint, y_values, h), (2,)) for h in (g, g + 1))
    risk = reference.population_risk(joint, y_values, g + 1)
    assert_close(second.sum(), risk, what="The sum of your two terms")
    assert_close(
        second[1], first[1], scale=risk, what="With every prediction up by 1, your second term"
    )


@pytest.mark.points(2)
@pytest.mark.practice
def test_no_excess_at_the_mean(student, reference, rng):
    """Predicting the conditional mean leaves only the irreducible error."""
    joint, y_values, _ = random_problem(rng, 4, 3)
    m = reference.conditional_mean(joint, y_values)
    risk = reference.population_risk(joint, y_values, m)
    assert_close(student.decompose(joint, y_values, m), (0, risk))
