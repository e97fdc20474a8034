import itertools

import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent

LOW = sympy.Interval(0, sympy.Rational(2, 5))
HIGH = sympy.Interval(sympy.Rational(3, 5), 1)
UNIT = sympy.Interval(0, 1)
ORDERS = [{"share_a": HIGH, "share_b": LOW}, {"share_a": LOW, "share_b": HIGH}]


def random_shares(rng):
    """Both orders, nearly equal prevalences, and samples that each hold one class."""
    low, high = int(rng.integers(1, 9)) / 20, int(rng.integers(12, 20)) / 20
    pairs = [(high, low), (low, high), (low, round(low + 0.01, 2)), (1.0, 0.0)]
    return [(*pair, int(rng.choice([1, 2, 3, 6, 7, 9])) / 10) for pair in pairs]


@pytest.mark.points(2)
@pytest.mark.practice
def test_unmix(student, reference):
    """Both classes' rates are right, whichever prevalence is the larger."""
    symbols = sympy.symbols("rate_a rate_b share_a share_b", nonnegative=True)
    answer = student.unmix(*symbols)
    for order in ORDERS:
        domain = {"rate_a": UNIT, "rate_b": UNIT, **order}
        assert_equivalent(answer, reference.unmix(*symbols), domain)


@pytest.mark.points(3)
@pytest.mark.practice
def test_risk_weights(student, reference):
    """Both weights are right for all three prevalences."""
    symbols = sympy.symbols("share_a share_b prevalence", nonnegative=True)
    answer = student.risk_weights(*symbols)
    for order in ORDERS:
        assert_equivalent(answer, reference.risk_weights(*symbols), {"prevalence": UNIT, **order})


@pytest.mark.points(3)
@pytest.mark.practice
def test_estimate_risk(student, rng):
    """Over all possible pairs of samples, the estimate averages to the risk."""
    sizes = [(2, 1), (1, 3), (2, 2), (1, 1)]
    for (n_a, n_b), (*shares, prevalence) in zip(sizes, random_shares(rng), strict=True):
        positive, negative = rng.integers(11, 20) / 20, rng.integers(1, 9) / 20
        rates = np.repeat([s * positive + (1 - s) * negative for s in shares], [n_a, n_b])
        average = 0
        for flags in map(np.array, itertools.product([1, 0], repeat=n_a + n_b)):
            estimate = student.estimate_risk(flags[:n_a], flags[n_a:], *shares, prevalence)
            average += np.where(flags, rates, 1 - rates).prod() * as_numbers(estimate, ())
        what = (
            f"If {positive:.0%} of positives and {negative:.0%} of negatives are flagged, "
            "the average of your estimate over all samples of these sizes"
        )
        risk = prevalence * (1 - positive) + (1 - prevalence) * negative
        assert_close(average, risk, scale=1, what=what)


@pytest.mark.points(2)
@pytest.mark.practice
def test_estimate_variance(student, reference, rng):
    """The variance is right, for samples of different sizes and close prevalences."""
    for *shares, prevalence in random_shares(rng):
        positive, negative = int(rng.integers(6, 10)) / 10, int(rng.integers(1, 4)) / 10
        rates = [round(s * positive + (1 - s) * negative, 4) for s in shares]
        sizes = rng.choice([2, 5, 10, 40, 200], 2, replace=False).tolist()
        problem = *rates, *sizes, *shares, prevalence
        assert_close(student.estimate_variance(*problem), reference.estimate_variance(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_win_probabilities(student, reference, rng):
    """Every item's chance of beating every other is right."""
    for k in (2, 3, 6):
        strengths = rng.choice(np.arange(-20, 21), k, replace=False) / 4
        assert_close(student.win_probabilities(strengths), reference.win_probabilities(strengths))


@pytest.mark.points(3)
@pytest.mark.practice
def test_strength_twins(student, reference, rng):
    """Your two sets of strengths give the same comparisons at different levels."""
    for k, sign in ((2, 1), (3, -1), (6, 1)):
        strengths = rng.choice(np.arange(-12, 13), k, replace=False) / 4
        if k == 6:
            strengths[0] = strengths[-1]
        wins, gap = reference.win_probabilities(strengths), sign * int(rng.integers(1, 20)) / 2
        first, second = as_numbers(student.strength_twins(wins, gap), (2, k))
        for name, twin in (("first", first), ("second", second)):
            produced = (1 + np.tanh((twin[:, None] - twin) / 2)) / 2
            assert_close(produced, wins, scale=1, what=f"The table from your {name} strengths")
        assert_close(second.mean() - first.mean(), gap, what="The rise in the mean strength")


@pytest.mark.points(2)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Both samples then come from one mixture, and give one equation for two "
            "unknowns. Flagging half of all rows could mean a perfect classifier or a coin."
        ),
        "b": (
            "True. The two equations have one solution whenever the prevalences differ. The "
            "variance is huge here, but that is a matter of estimation, and more rows reduce it."
        ),
        "c": (
            "False. The negative estimates balance others that are too high. Raising them, and "
            "lowering none, lifts the average above the risk."
        ),
        "d": (
            "False. The argument needs a classifier that was fixed before the samples were drawn. "
            "One chosen for its low estimate is partly chosen for its luck."
        ),
        "e": (
            "False. Adding one number to every strength changes no comparison, and can put any "
            "item on either side of 0."
        ),
        "f": (
            "True. Each pair reveals a difference of strengths, and the two differences add up to "
            "the one between items 0 and 2."
        ),
        "g": (
            "False. Doubling keeps the order but doubles every difference, so the stronger item "
            "wins more often. Only the level is free."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
