import itertools

import numpy as np
import pytest

from grader import as_numbers, assert_choice, assert_close, require


def random_problem(rng, rules, outcomes):
    """Round numbers, so that a student can follow a practice run by hand."""
    p = (2 + rng.multinomial(20 - 2 * outcomes, rng.dirichlet([2] * outcomes))) / 20
    return p, rng.integers(0, 10, (rules, outcomes)).astype(float)


def enumerated(p, loss, n):
    """For every sample: its chance, the lowest training risk, and which rules reach that."""
    samples = np.array(list(itertools.product(range(len(p)), repeat=n)))
    totals = loss[:, samples].sum(axis=2).T
    lowest = totals.min(axis=1)
    return p[samples].prod(axis=1), lowest / n, totals == lowest[:, None]


def clear_problem(rng, rules, outcomes, n):
    """One with no ties, in which the sample matters, and some but not most samples are unlucky."""
    while True:
        p, loss = random_problem(rng, rules, outcomes)
        _, training, best = enumerated(p, loss, n)
        fitted = best.argmax(axis=1)
        gaps = training - (loss @ p)[fitted]
        untied = best.sum() == len(best) and np.abs(gaps).min() > 1e-6
        varied = np.ptp((loss @ p)[fitted]) > 0.1 and np.ptp(p) > 0
        if untied and varied and 0 < np.mean(gaps > 0) <= 0.5:
            return p, loss, n


@pytest.mark.points(1)
@pytest.mark.practice
def test_true_risks(student, reference, rng):
    """The true risks are right for any table of losses."""
    for shape in ((2, 3), (3, 3), (1, 4)):
        p, loss = random_problem(rng, *shape)
        assert_close(student.true_risks(p, loss), reference.true_risks(p, loss), scale=1)


@pytest.mark.points(2)
@pytest.mark.practice
def test_fit(student, rng):
    """The fitted rule has the lowest training risk, even at a tie."""
    for rules, outcomes, n, copies in ((2, 3, 4, 1), (5, 4, 7, 1), (4, 2, 1, 1), (3, 3, 5, 2)):
        loss = np.tile(random_problem(rng, rules, outcomes)[1], (copies, 1))
        sample = rng.integers(outcomes, size=n)
        training = loss[:, sample].sum(axis=1) / n
        rule, risk = as_numbers(student.fit(loss, sample), (2,))
        require(rule in range(len(loss)), "The first item must be the number of a row of `loss`.")
        require(
            training[int(rule)] == training.min(),
            f"Another rule has a lower mean loss on this sample than rule {rule:.0f}.",
        )
        assert_close(risk, training.min(), scale=1, what="The training risk that you return")


@pytest.mark.points(4)
@pytest.mark.practice
def test_three_risks(student, reference, rng):
    """The three risks are right for any class and sample size."""
    for size in ((2, 2, 2), (3, 3, 3), (4, 3, 4), (3, 4, 1)):
        problem = clear_problem(rng, *size)
        assert_close(student.three_risks(*problem), reference.three_risks(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_rule_fixed_in_advance(student, rng):
    """The three risks are right for a class of one rule."""
    for outcomes, n in ((2, 2), (3, 4)):
        p, loss = random_problem(rng, 1, outcomes)
        assert_close(student.three_risks(p, loss + 1, n), (float(loss[0] @ p) + 1,) * 3)


@pytest.mark.points(1)
@pytest.mark.practice
def test_three_risks_with_ties(student, rng):
    """The inequality holds however ties are broken."""
    chance_of_one = rng.choice([0.1, 0.15, 0.2, 0.25, 0.35, 0.4, 0.6, 0.65, 0.75, 0.8, 0.9])
    p, loss = np.array([1 - chance_of_one, chance_of_one]), 1 - np.eye(2)
    for n in (2, 4):
        chance, training, best = enumerated(p, loss, n)
        first, second, third = as_numbers(student.three_risks(p, loss, n), (3,))
        assert_close(first, chance @ training, what="Your expected training risk")
        assert_close(second, min(loss @ p), what="Your lowest true risk")
        risks = np.where(best, loss @ p, np.nan)
        low, high = chance @ np.nanmin(risks, axis=1), chance @ np.nanmax(risks, axis=1)
        require(
            low - 1e-6 <= third <= high + 1e-6,
            f"Your third term is {third:.4g}. However ties are broken, it lies between {low:.4g} "
            f"and {high:.4g}. Does every sample count exactly once?",
        )


@pytest.mark.points(4)
@pytest.mark.practice
def test_unlucky_sample(student, rng):
    """On your sample, the fitted rule looks worse than it is."""
    problems = [clear_problem(rng, *size) for size in ((2, 2, 3), (2, 3, 2), (3, 3, 4), (3, 4, 3))]
    # Quarters are exact in floating point, so here some samples have a gap of exactly 0.
    quarters = rng.integers(1, 4) / 4
    problems += [(np.array([1 - quarters, quarters]), row[None], 4) for row in np.eye(2)]
    for p, loss, n in problems:
        sample = as_numbers(student.unlucky_sample(p, loss, n), (n,))
        require(
            np.isin(sample, range(len(p))).all(),
            f"A sample holds outcome numbers: here whole numbers from 0 to {len(p) - 1}.",
        )
        training = loss[:, sample.astype(int)].mean(axis=1)
        rule = training.argmin()
        require(
            training[rule] > loss[rule] @ p,
            f"On your sample, rule {rule} is fitted. Its training risk is {training[rule]:.4g}, "
            f"which is not above its true risk of {loss[rule] @ p:.4g}.",
        )


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Training risk is optimistic on average, and not on every sample. In the "
            "example, `[0, 0, 1]` gives the fitted rule a training risk of 1/3, above its true "
            "risk of 0.3."
        ),
        "b": (
            "True. Whatever the sample, the fitted rule is one of the class, so its true risk "
            "cannot be below the lowest in the class."
        ),
        "c": (
            "False. A new rule can win on a sample by luck. In the example with n = 3, adding "
            '"always say 1" to "always say 0" raises the expected true risk from 0.3 to 0.3864.'
        ),
        "d": (
            "True. Each draw's loss has the rule's true risk as its mean, and so has their "
            "average. Optimism comes from letting the sample choose the rule."
        ),
        "e": (
            "False. Optimism needs the choice to depend on the sample. A rule that is worse on "
            "every outcome is never fitted, and the two sides are then equal."
        ),
        "f": (
            "False. That holds for the average over samples. In the example, the best training "
            "risk on `[0, 0, 1]` is 1/3, above the lowest true risk of 0.3."
        ),
        "g": (
            "True. On every sample the old winner is still there to be chosen, so the lowest "
            "training risk can only fall or stay, and the same goes for its average."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
