import itertools
import math

import numpy as np
import pytest
import sympy

from grader import (
    as_numbers,
    assert_choice,
    assert_distribution,
    assert_equivalent,
    assert_estimate,
    require,
)

prompts, raters, m = sympy.symbols("prompts raters m", positive=True, integer=True)
rho = sympy.Symbol("rho", nonnegative=True)
VARIANCES = sympy.symbols("var_prompt var_rater var_noise", nonnegative=True)


def random_labels(rng, sizes):
    """Shuffled rows for prompts of these sizes, whose labels have gaps."""
    labels = rng.choice(5 * len(sizes), len(sizes), replace=False)
    return rng.permutation(np.repeat(labels, sizes))


def held_out(student, prompt, n_test, rng):
    """The labels of the student's test prompts, once the split has been found valid."""
    test = as_numbers(student.split_by_prompt(prompt, n_test, rng), prompt.shape)
    require(np.isin(test, [0, 1]).all(), "Return True or False for each row.")
    chosen = np.unique(prompt[test == 1])
    require(
        not np.isin(prompt[test == 0], chosen).any(),
        "A prompt has rows on both sides of your split, so the test set is not new to the model.",
    )
    require(len(chosen) == n_test, f"Your test set has {len(chosen)} prompts, and not {n_test}.")
    return chosen


@pytest.mark.points(3)
@pytest.mark.practice
def test_design_effect(student, reference):
    """The design effect and the effective rows are right in general."""
    answer, right = (one.design_effect(prompts, m, rho) for one in (student, reference))
    assert_equivalent(answer, right, {"rho": sympy.Interval(0, 1)})


@pytest.mark.points(3)
@pytest.mark.practice
def test_crossed_variance(student, reference):
    """Both crossed variances are right in general."""
    design = (*VARIANCES, prompts, raters)
    assert_equivalent(student.crossed_variance(*design), reference.crossed_variance(*design))


@pytest.mark.points(2)
@pytest.mark.practice
def test_split_keeps_prompts_whole(student, rng):
    """No prompt has rows on both sides of the split."""
    for count, n_test in ((3, 1), (5, 4), (30, 20)):
        held_out(student, random_labels(rng, rng.integers(2, 5, count)), n_test, rng)
    held_out(student, random_labels(rng, [1] * 6), 2, rng)


@pytest.mark.points(1)
@pytest.mark.practice
def test_split_is_random(student, rng):
    """Every prompt, large or small, is as likely to be held out."""
    count, n_test, seed = 400, 160, rng.integers(2**32)
    prompt = random_labels(rng, [1, 6] * (count // 2))
    first, again, other = (
        held_out(student, prompt, n_test, np.random.default_rng(one))
        for one in (seed, seed, seed + 1)
    )
    require(
        np.array_equal(first, again),
        "Two generators in the same state gave different splits. Draw from `rng` alone.",
    )
    labels, sizes = np.unique(prompt, return_counts=True)
    for group, what in (
        (labels[: count // 2], "are in the lower half of the labels"),
        (labels[sizes == 1], "have a single row"),
        (other, "are also held out by another generator"),
    ):
        share = len(group) / count  # the number drawn from the group is hypergeometric
        spread = math.sqrt(n_test * share * (1 - share) * (count - n_test) / (count - 1))
        what = f"The number of your test prompts that {what}"
        assert_estimate(np.isin(first, group).sum(), n_test * share, spread, what)


@pytest.mark.points(3)
@pytest.mark.practice
def test_bootstrap_means(student, rng):
    """The bootstrap draws whole prompts, of any size, with replacement."""
    for sizes in ([1, 2, 3], [1, 1, 2, 5]):
        prompt = random_labels(rng, sizes)
        ratings = rng.choice(np.arange(1.0, 11), len(prompt), replace=False)
        means = as_numbers(student.bootstrap_means(prompt, ratings, 2000, rng), (2000,))

        groups = [(ratings[prompt == one].sum(), np.sum(prompt == one)) for one in set(prompt)]
        totals, rows = np.sum(list(itertools.product(groups, repeat=len(sizes))), axis=1).T
        possible = np.sort(totals / rows)
        distinct = np.unique(possible)
        nearest = distinct[np.abs(means[:, None] - distinct).argmin(axis=1)]
        worst = np.abs(means - nearest).argmax()
        require(
            abs(means[worst] - nearest[worst]) < 1e-5,
            f"One of your means is {means[worst]:.6g}. No draw of {len(sizes)} whole prompts gives "
            "that, if each brings all its rows every time and all those rows count equally.",
        )
        assert_distribution(
            nearest,
            lambda x, possible=possible: possible.searchsorted(x, "right") / len(possible),
            "Your array of means",
        )


@pytest.mark.points(1)
@pytest.mark.practice
def test_copied_rows_add_nothing(student, rng):
    """The bootstrap has the right spread when every rating is repeated."""
    prompt = random_labels(rng, [10] * 8)
    values = rng.permutation(8) + float(rng.integers(1, 4))
    ratings = values[np.unique(prompt, return_inverse=True)[1]]
    means = as_numbers(student.bootstrap_means(prompt, ratings, 1000, rng), (1000,))
    variance = values.var() / 8  # that of the mean of eight rows, one for each prompt
    squares = (means - values.mean()) ** 2
    what = "The mean squared distance of your means from the data's mean"
    assert_estimate(squares.mean(), variance, variance * math.sqrt(2 / 1000), what)


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "True. The variance of a mean includes the covariances between rows. Two tables with "
            "the same size and spread can have very different standard errors."
        ),
        "b": (
            "False. The design effect follows from variances and covariances alone, whatever the "
            "shape of the distribution."
        ),
        "c": (
            "False. More prompts shrink only the terms for prompts and noise. The raters' term, "
            "`var_rater / 20`, stays until you add raters."
        ),
        "d": (
            "True. Ratings by the same rater are correlated across prompts, and the prompt labels "
            "do not show that."
        ),
        "e": (
            "False. Resampling rows treats them as independent, and more rows do not make them so. "
            "With a design effect of 6.7 it understates the variance by that factor, however many "
            "prompts there are."
        ),
        "f": (
            "True. A test set must be new in the way that future cases will be, so you hold out "
            "ratings, whole prompts or whole raters to match."
        ),
        "g": (
            "False. A split by prompt leaves the same raters on both sides. To learn how you fare "
            "on new raters, hold out raters."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
