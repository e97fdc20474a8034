import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def random_problem(rng, *shape):
    """Round numbers, so that a student can follow a practice run by hand."""
    cells = np.prod(shape)
    joint = (1 + rng.multinomial(100 - cells, rng.dirichlet([1] * cells))) / 100
    y_values = rng.choice(np.arange(-9.0, 10.0), shape[-1], replace=False)
    return joint.reshape(shape), y_values


@pytest.mark.points(3)
@pytest.mark.practice
def test_gain(student, reference):
    """The gain is right for every p and every pair of means."""
    p, m0, m1 = sympy.symbols("p m0 m1", real=True)
    domain = {"p": sympy.Interval.open(0, 1)}
    assert_equivalent(student.gain(p, m0, m1), reference.gain(p, m0, m1), domain)


@pytest.mark.points(1)
@pytest.mark.practice
def test_coarsen(student, reference, rng):
    """The coarse table is right for tables of any shape."""
    for shape in ((2, 2, 2), (3, 4, 2), (2, 1, 3)):
        joint, _ = random_problem(rng, *shape)
        assert_close(student.coarsen(joint), reference.coarsen(joint))


@pytest.mark.points(2)
@pytest.mark.practice
def test_targets(student, reference, rng):
    """Both targets are right for tables of any shape."""
    for shape in ((2, 2, 2), (3, 2, 4), (1, 3, 2)):
        joint, y_values = random_problem(rng, *shape)
        right = reference.targets(joint, y_values)
        assert_close(student.targets(joint, y_values), right, scale=max(abs(y_values)))


@pytest.mark.points(3)
@pytest.mark.practice
def test_irreducible_errors(student, reference, rng):
    """Both irreducible errors are right for tables of any shape."""
    problems = [random_problem(rng, *shape) for shape in ((2, 2, 2), (2, 4, 3), (3, 1, 2))]
    # Every row is symmetric about the middle value of Y, so X2 changes only the spread.
    half, _ = random_problem(rng, 2, 3, 3)
    problems.append(((half + half[..., ::-1]) / 2, rng.integers(1, 9) + np.array([-2.0, 0, 2])))
    for problem in problems:
        assert_close(student.irreducible_errors(*problem), reference.irreducible_errors(*problem))


@pytest.mark.points(4)
@pytest.mark.practice
def test_useless_alone(student, reference, rng):
    """Your X2 is useless alone, yet lowers the error by the amount asked."""
    y_values = np.array([0.0, 1.0])
    for fall in (int(rng.choice([2, 4])) ** 2 / 100, *rng.uniform([0.01, 0.2], [0.04, 0.24])):
        joint = as_numbers(student.useless_alone(float(fall)), (2, 2, 2))
        require(joint.min() >= -1e-12, "A probability cannot be negative.")
        assert_close(joint.sum(), 1.0, what="The sum of your table")
        require(joint.sum(axis=2).min() > 0, "Every pair of feature values needs positive mass.")
        first, second = reference.target(joint.sum(axis=0), y_values)
        require(
            abs(first - second) < 1e-6,
            f"Your X2 is of use on its own: the mean of Y is {first:.6g} at X2 = 0, "
            f"and {second:.6g} at X2 = 1.",
        )
        coarse, fine = reference.irreducible_errors(joint, y_values)
        assert_close(
            coarse - fine, fall, scale=1, what="The fall in your table's irreducible error"
        )


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Under squared error only a change in the conditional mean helps; X2 can change "
            "the spread of Y and leave every mean, and so the error, as it was."
        ),
        "b": (
            "True. The fall is the mean squared gap between the two targets, and every pair has "
            "positive mass, so a gap at any one pair makes it positive."
        ),
        "c": (
            "False. The best predictor is free to ignore a feature, so the irreducible error "
            "cannot rise. Noise can hurt a model fitted to a sample, but that is estimation error."
        ),
        "d": (
            "False. The variance cannot rise on average over X2, but it can at one pair: think of "
            "a small, very mixed group inside a large, uniform one."
        ),
        "e": (
            "True. What counts is what a feature adds to X1. A copy of X1 predicts as well as X1 "
            "does, and adds nothing."
        ),
        "f": (
            "False. A feature can be independent of Y and still matter together with another. If Y "
            "says whether two fair coins agree, each coin alone is useless, yet the two together "
            "fix Y."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
