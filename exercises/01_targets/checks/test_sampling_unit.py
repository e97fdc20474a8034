import numpy as np
import pytest
from sympy import Integer, Rational

from grader import as_numbers, assert_close, assert_estimate, assert_options, require

PROMPT = np.array([7, 3, 7])
RATINGS = np.array([1.0, 5.0, 3.0])


def test_design_effect_example(student, figure):
    """A design effect of 6.7 leaves about 298.5 of the 2,000 rows."""
    prompts, rho = Integer(100), Rational("0.3")
    effect, rows = as_numbers(student.design_effect(prompts, Integer(20), rho), (2,))
    assert_close(effect, 6.7, what="Your design effect")
    assert_close(rows, 298.5, rtol=1e-4, what="Your effective number of rows")

    sizes = [1, 2, 5, 10, 20, 40]
    rows = [as_numbers(student.design_effect(prompts, Integer(m), rho), (2,))[1] for m in sizes]
    chart = figure("More ratings of the same prompts add little", "ratings per prompt", "rows")
    chart.line("effective rows, from 100 prompts", sizes, rows)


def test_crossed_variance_example(student):
    """The variance is 0.01325, but 0.00325 with the raters held fixed."""
    variances = map(Rational, ["0.3", "0.2", "0.5"])
    assert_close(
        student.crossed_variance(*variances, Integer(100), Integer(20)), (0.01325, 0.00325)
    )


def test_split_example(student, rng):
    """The example's split holds out one whole prompt."""
    for _ in range(4):
        test = as_numbers(student.split_by_prompt(PROMPT, 1, rng), (3,))
        require(
            test.tolist() in ([1, 0, 1], [0, 1, 0]),
            "The answer must be true on all the rows of one prompt, and false on the rest.",
        )


def test_bootstrap_example(student, rng):
    """The example's bootstrap means are 2, 3 and 5, and half are 3."""
    means = as_numbers(student.bootstrap_means(PROMPT, RATINGS, 400, rng), (400,)).round(5)
    for mean in np.unique(means):
        require(
            mean in (2, 3, 5),
            f"One of your means is {mean:.4g}, but two whole prompts average 2, 3 or 5.",
        )
    for mean, share, error in ((2, 0.25, 0.022), (3, 0.5, 0.025), (5, 0.25, 0.022)):
        what = f"The share of your means that equal {mean}"
        assert_estimate(np.mean(means == mean), share, error, what)


@pytest.mark.points(0)
def test_split_of_many_prompts(student):
    """Exactly 40 of 60 prompts are held out, and which ones is left to chance."""
    prompt = np.repeat(np.arange(60), 2)
    splits = []
    for seed in (1, 2):
        test = as_numbers(student.split_by_prompt(prompt, 40, np.random.default_rng(seed)), (120,))
        require(np.array_equal(test[::2], test[1::2]), "A prompt has rows on both sides.")
        assert_close(test[::2].sum(), 40, what="The number of prompts that you hold out")
        splits.append(test)
    require(
        not np.array_equal(*splits),
        "Two different generators gave the same split. Every set must be equally likely.",
    )


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdefg")
