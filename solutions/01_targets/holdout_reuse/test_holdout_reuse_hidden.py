import math

import numpy as np
import pytest

from grader import (
    as_numbers,
    assert_choice,
    assert_close,
    assert_distribution,
    assert_estimate,
    require,
)

PARTS = ("fitting", "tuning", "assessment")


def binomial(n, error):
    return np.array([math.comb(n, c) * error**c * (1 - error) ** (n - c) for c in range(n + 1)])


def assert_scores(scores, chances, what):
    """The scores are fractions of n rows, whose counts have these chances."""
    n = len(chances) - 1
    counts = np.rint(scores * n)
    require(
        np.abs(scores * n - counts).max() < 1e-4 and 0 <= counts.min() <= counts.max() <= n,
        f"{what} holds a value that no score on {n} rows can take: 0, 1/{n}, 2/{n}, ... or 1.",
    )
    possible, below = np.arange(n + 1) / n, np.append(0, chances.cumsum())
    assert_distribution(counts / n, lambda x: below[possible.searchsorted(x, "right")], what)


def parts_of(student, sizes, rng):
    answer = student.split(*sizes, rng)
    require(
        isinstance(answer, tuple | list | np.ndarray) and len(answer) == 3,
        "Return three arrays of row numbers.",
    )
    parts = [
        as_numbers(part, (size,), f"Your array of {name} rows")
        for part, size, name in zip(answer, sizes, PARTS, strict=True)
    ]
    rows = np.sort(np.concatenate(parts))
    require(np.diff(rows).all(), "A row is used twice. No row may do two jobs.")
    require(
        np.array_equal(rows, np.arange(sum(sizes))),
        f"The parts must hold the row numbers from 0 to {sum(sizes) - 1}.",
    )
    return [np.sort(part) for part in parts]


def chosen_rule(student, losses, tune, assess):
    """The student's choice, once it and its assessment have been found right."""
    rule, estimate = as_numbers(student.select_and_assess(losses, tune, assess), (2,))
    require(rule in range(len(losses)), "The first item must be the number of a row of `losses`.")
    rule, tuning = int(rule), losses[:, tune].sum(axis=1)
    require(
        tuning[rule] == tuning.min(),
        f"Another rule does better than rule {rule} on the tuning rows, and only they may choose.",
    )
    what = f"Your assessment of rule {rule}"
    assert_close(estimate, losses[rule, assess].mean(), scale=1, what=what)
    return rule


@pytest.mark.points(3)
@pytest.mark.practice
def test_expected_best(student, reference, rng):
    """The expected best score is right for any rules, or just one."""
    for k, n in ((2, 1), (2, 3), (1, 7), (5, 20), (8, 100)):
        errors = rng.choice(np.arange(4, 16) / 20, k, replace=False)
        assert_close(student.expected_best(errors, n), reference.expected_best(errors, n))


@pytest.mark.points(3)
@pytest.mark.practice
def test_simulate(student, rng):
    """The winners and both their scores have the right distributions."""
    errors = rng.permutation([0.25, 0.3, 0.35, 0.65]) + rng.integers(3) / 20
    errors, n, replications = errors.round(2), int(rng.integers(7, 10)), 2000
    answer = student.simulate(errors, n, replications, rng)
    winners, reused, fresh = as_numbers(answer, (3, replications))
    require(np.isin(winners, range(4)).all(), "The first array must hold numbers of rules, 0 to 3.")

    chances = np.array([binomial(n, error) for error in errors])
    at_least = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
    lowest = -np.diff(at_least.prod(axis=0), append=0)
    assert_scores(reused, lowest, "Your array of reused scores")

    margin = math.sqrt(math.log(1e10) / (2 * replications))  # by Hoeffding's inequality
    for rule, own in enumerate(chances):
        outright = own @ np.delete(at_least - chances, rule, axis=0).prod(axis=0)
        with_ties = own @ np.delete(at_least, rule, axis=0).prod(axis=0)
        wins = winners == rule
        require(
            outright - margin <= wins.mean() <= with_ties + margin,
            f"Rule {rule} wins {wins.mean():.0%} of your replications, where {outright:.0%} to "
            f"{with_ties:.0%} is expected. The winner is the rule with the lowest score.",
        )
        if wins.sum() >= 100:
            assert_scores(fresh[wins], own, f"Where rule {rule} wins, your array of fresh scores")

    risks = errors[winners.astype(int)]
    standard_error = math.sqrt(np.mean(risks * (1 - risks)) / (n * replications))
    what = "The mean gap between your fresh score and the winner's true risk"
    assert_estimate(np.mean(fresh - risks), 0, standard_error, what)


@pytest.mark.points(1)
@pytest.mark.practice
def test_split_is_disjoint(student, rng):
    """Every row is given exactly one job."""
    for sizes in (rng.permutation([2, 3, 4]), (1, 1, 1), rng.integers(5, 40, 3)):
        parts_of(student, sizes, rng)


@pytest.mark.points(2)
@pytest.mark.practice
def test_split_is_random(student, rng):
    """The split is drawn at random, from the generator that is given."""
    sizes, seed = rng.integers(300, 500, 3), rng.integers(2**32)
    first, again, other = (
        parts_of(student, sizes, np.random.default_rng(one)) for one in (seed, seed, seed + 1)
    )
    n = sizes.sum()
    for name, size, part, repeat, another in zip(PARTS, sizes, first, again, other, strict=True):
        what = f"The mean row number of your {name} rows"
        assert_estimate(part.mean(), (n - 1) / 2, math.sqrt((n + 1) * (n - size) / size / 12), what)
        require(
            np.array_equal(part, repeat),
            "Two generators in the same state gave different splits. Draw from `rng` alone.",
        )
        # Both counts are hypergeometric, with nearly the same standard deviation.
        spread = size * (n - size) / n / math.sqrt(n - 1)
        what = f"The number of {name} rows that two of your splits share"
        assert_estimate(np.isin(part, another).sum(), size**2 / n, spread, what)
        what = f"The number of your {name} rows that directly follow another"
        assert_estimate(np.sum(np.diff(part) == 1), size * (size - 1) / n, spread, what)


@pytest.mark.points(2)
@pytest.mark.practice
def test_select_and_assess(student, rng):
    """The tuning rows choose the rule, and the assessment rows score it."""
    for k, rows, n_tune, n_assess in ((2, 6, 2, 2), (4, 12, 3, 5), (9, 30, 8, 6), (1, 4, 1, 1)):
        order = rng.permutation(rows)
        losses = rng.integers(0, 10, (k, rows)).astype(float)
        chosen_rule(student, losses, order[:n_tune], order[-n_assess:])


@pytest.mark.points(2)
@pytest.mark.practice
def test_choice_ignores_assessment_rows(student, rng):
    """The assessment rows have no say in the choice, even at a tie."""
    order = rng.permutation(6)
    tune, assess = order[:2], order[2:4]
    losses = rng.integers(5, 10, (6, 6)).astype(float)
    losses[:, tune] = rng.integers(1, 4, 2)
    loser, *tied = rng.permutation(6)
    losses[loser] = 0
    losses[loser, tune] = 4
    # Breaking ties at random follows the favourite all ten times once in 5¹⁰, about 10⁷, runs.
    followed = []
    for favourite in tied * 2:
        rigged = losses.copy()
        rigged[favourite, assess] = rng.integers(1, 5, 2)
        followed.append(chosen_rule(student, rigged, tune, assess) == favourite)
    require(
        not all(followed),
        "Of the rules that tie on the tuning rows, you always take the one that is best on the "
        "assessment rows. That uses those rows to choose.",
    )


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Even without ties in true risk, a worse rule sometimes gets the lower score by "
            "luck. So with two or more rules the expected best score is below the lowest true "
            "risk."
        ),
        "b": (
            "True. One more rule can never raise the best score, and it has some chance of beating "
            "all the others by luck, however poor it is."
        ),
        "c": (
            "True. The assessment rows had no part in fitting or choosing, so for them the chosen "
            "rule is a fixed one, and its mean loss averages to its risk."
        ),
        "d": (
            "False. It is unbiased for the risk of the rule that was chosen. Tuning can choose a "
            "rule that is not truly the best, so on average the assessment can lie above the "
            "lowest risk."
        ),
        "e": (
            "True. Once the assessment decides whether you keep a rule, its rows are helping to "
            "choose, and you tend to stop on a lucky score."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
