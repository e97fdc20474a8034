import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_estimate, assert_options, require

GUESSERS = np.full(20, 0.5)


def test_expected_best_example(student, figure):
    """The best of 20 guessing rules shows 0.40689 on 100 rows."""
    assert_close(student.expected_best(GUESSERS[:2], 2), 0.3125)
    assert_close(student.expected_best(GUESSERS, 100), 0.40689, rtol=2e-5)

    tried = [1, 2, 5, 10, 20]
    best = [as_numbers(student.expected_best(GUESSERS[:k], 100), ()) for k in tried]
    chart = figure("Your expected best score among guessing rules", "rules tried", "error")
    chart.line("expected best score on 100 rows", tried, best)
    chart.level("true risk of every rule", 0.5)


def test_simulate_example(student, rng):
    """The winner averages 0.407 on reused rows, and 0.5 on fresh ones."""
    _, reused, fresh = as_numbers(student.simulate(GUESSERS, 100, 100, rng), (3, 100))
    assert_estimate(reused.mean(), 0.40689, 0.0027, what="The mean of your reused scores")
    assert_estimate(fresh.mean(), 0.5, 0.005, what="The mean of your fresh scores")


def test_split_example(student, rng):
    """Ten rows are split into 5, 3 and 2, with none used twice."""
    parts = student.split(5, 3, 2, rng)
    require(
        isinstance(parts, tuple | list) and len(parts) == 3, "Return three arrays of row numbers."
    )
    fit = as_numbers(parts[0], (5,), "Your array of fitting rows")
    tune = as_numbers(parts[1], (3,), "Your array of tuning rows")
    assess = as_numbers(parts[2], (2,), "Your array of assessment rows")
    require(
        sorted([*fit, *tune, *assess]) == list(range(10)),
        "Each of the rows 0 to 9 must be in exactly one part.",
    )


def test_select_and_assess_example(student):
    """In the example, rule 1 is chosen and assessed at 4."""
    losses = np.array([[0.0, 0, 3, 3, 4, 6], [4, 4, 1, 3, 5, 3], [5, 5, 4, 2, 1, 1]])
    assert_close(student.select_and_assess(losses, np.array([2, 3]), np.array([4, 5])), (1, 4.0))


@pytest.mark.points(0)
def test_simulate_with_a_clear_winner(student, rng):
    """A far better rule always wins, and does well on fresh rows too."""
    answer = student.simulate(np.array([0.9, 0.1, 0.95]), 100, 50, rng)
    winners, _, fresh = as_numbers(answer, (3, 50))
    assert_close(winners, np.ones(50), what="Your array of winners")
    assert_estimate(fresh.mean(), 0.1, 0.0043, what="The mean of your fresh scores")


@pytest.mark.points(0)
def test_split_varies(student):
    """Another generator puts other rows in each of the three parts."""
    first, second = (
        as_numbers(student.split(30, 30, 30, np.random.default_rng(seed)), (3, 30))
        for seed in (1, 2)
    )
    require(
        all(set(one) != set(other) for one, other in zip(first, second, strict=True)),
        "Two different generators gave a part the same rows. Every split must be equally likely.",
    )


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcde")
