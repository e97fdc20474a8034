import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def random_sample(rng, N, K, n):
    """Points out of order, whose first two labels differ."""
    x = np.sort(rng.choice(N, n, replace=False))[::-1]
    return x, rng.permutation(K)[np.arange(n) % K]


def fitting_tables(answer, shape, K, x, y):
    """The answer as an array, once it is known to hold only functions that fit the sample."""
    tables = as_numbers(answer, shape)
    require(np.isin(tables, range(K)).all(), f"Every label must be an integer from 0 to {K - 1}.")
    require((tables[..., x] == y).all(), "A table of yours gives a sampled point the wrong label.")
    return tables


def nearest_neighbour_on(N):
    def nearest_neighbour(x, y):
        return np.asarray(y)[np.abs(np.arange(N)[:, None] - np.asarray(x)).argmin(axis=1)]

    return nearest_neighbour


def arbitrary_learner_on(N, K, rng):
    """Its table depends on the labels that it is shown, but has no regard for fitting them."""
    tables, codes = rng.integers(K, size=(11, N)), rng.integers(1, 11, N)

    def arbitrary_learner(x, y):
        return tables[int(codes[np.asarray(x)] @ np.asarray(y)) % 11].copy()

    return arbitrary_learner


@pytest.mark.points(3)
@pytest.mark.practice
def test_rivals(student, rng):
    """The rivals fit any sample, and disagree at every other point."""
    for N, K, n in ((5, 2, 2), (12, 4, 5), (3, 2, 0), (4, 3, 4)):
        x, y = random_sample(rng, N, K, n)
        first, second = fitting_tables(student.rivals(N, K, x, y), (2, N), K, x, y)
        require(np.delete(first != second, x).all(), "Your tables agree at a point off the sample.")


@pytest.mark.points(2)
@pytest.mark.practice
def test_count_fitting(student, reference):
    """The count is right for any numbers of points and labels."""
    N, K, n = sympy.symbols("N K n", integer=True, nonnegative=True)
    domain = {"N": sympy.Range(6, 40), "K": sympy.Range(2, 12), "n": sympy.Range(7)}
    assert_equivalent(student.count_fitting(N, K, n), reference.count_fitting(N, K, n), domain)


@pytest.mark.points(3)
@pytest.mark.practice
def test_all_fitting(student, rng):
    """Every function that fits is listed, and only once."""
    for N, K, n in ((3, 3, 2), (6, 3, 3), (3, 2, 0), (4, 2, 4)):
        x, y = random_sample(rng, N, K, n)
        tables = fitting_tables(student.all_fitting(N, K, x, y), (None, N), K, x, y)
        require(len(np.unique(tables, axis=0)) == len(tables), "A table of yours is listed twice.")
        require(len(tables) == K ** (N - n), "Some functions that fit are missing from your list.")


@pytest.mark.points(2)
@pytest.mark.practice
def test_off_sample_errors(student, reference, rng):
    """The nearest neighbour is retrained, and judged off the sample."""
    steps = np.array([[0, 0, 0, 0, 0], [1, 1, 1, 1, 1], [0, 2, 2, 2, 2], [2, 0, 1, 1, 1]])
    problems = [(nearest_neighbour_on(5), rng.permutation(steps), np.array([3, 0]))]
    x, _ = random_sample(rng, 9, 4, 3)
    problems.append((nearest_neighbour_on(9), rng.integers(4, size=(3, 9)), x))
    for problem in problems:
        right = reference.off_sample_errors(*problem)
        assert_close(student.off_sample_errors(*problem), right, scale=1)


@pytest.mark.points(1)
@pytest.mark.practice
def test_any_learner_averages_a_half(student, reference, rng):
    """An arbitrary learner's errors are right on every binary target."""
    targets = rng.permutation(list(np.ndindex(2, 2, 2, 2)))
    problem = arbitrary_learner_on(4, 2, rng), targets, rng.choice(4, 1)
    errors = as_numbers(student.off_sample_errors(*problem), (16,))
    assert_close(errors.mean(), 0.5, what="The average of your errors")
    assert_close(errors, reference.off_sample_errors(*problem))


@pytest.mark.points(3)
@pytest.mark.practice
def test_nemesis(student, rng):
    """Each learner meets a target on which it is always wrong."""
    for N, K, n, learner in (
        (5, 2, 2, nearest_neighbour_on(5)),
        (9, 3, 3, nearest_neighbour_on(9)),
        (12, 2, 8, arbitrary_learner_on(12, 2, rng)),
        (20, 4, 6, arbitrary_learner_on(20, 4, rng)),
    ):
        x, y = random_sample(rng, N, K, n)
        target = fitting_tables(student.nemesis(learner, N, K, x, y), (N,), K, x, y)
        require(
            np.delete(learner(x, y) != target, x).all(),
            "The learner gets your target right at some point off the sample.",
        )


@pytest.mark.points(2)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "True. Over all targets the error averages exactly 1/2, so doing better on one target "
            "must be paid for on another."
        ),
        "b": (
            "False. When all targets count equally, the labels on the sample say nothing about the "
            "labels off it. The average is 1/2 with 90 points, just as with 10."
        ),
        "c": (
            "False. The theorem averages over all targets. On these simple ones, neighbouring "
            "points tend to share a label, and copying the nearest sampled label does far better "
            "than 1/2."
        ),
        "d": (
            "True. Flipping the label at one point off the sample turns a function that fits into "
            "another that fits, so exactly half of them vote each way."
        ),
        "e": (
            "False. Choosing among learners by validation is itself a learner, which turns a "
            "sample into a table. So its error also averages 1/2."
        ),
        "f": (
            "False. Learners are equal only on average over all targets. On the target that is 0 "
            "everywhere, always saying 0 has the error 0, and always saying 1 has the error 1."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
