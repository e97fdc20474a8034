import numpy as np
import pytest
import sympy

from grader import assert_choice, assert_close, assert_equivalent


@pytest.mark.points(3)
@pytest.mark.practice
def test_excess_risk(student, reference, rng):
    """The excess risk is right for good rules and bad ones."""
    for k in (2, 4, 7):
        p = (1 + rng.multinomial(20 - k, rng.dirichlet([2] * k))) / 20
        eta = rng.choice([0, 1, 2, 3, 4, 6, 7, 8, 9, 10], k, replace=False) / 10
        best = (eta > 0.5).astype(int)
        partly_wrong = best ^ (rng.permutation(k) < k // 2)
        for decisions in (partly_wrong, 1 - best, best):
            right = reference.excess_risk(p, eta, decisions)
            assert_close(student.excess_risk(p, eta, decisions), right, scale=1)


@pytest.mark.points(3)
@pytest.mark.practice
def test_recovery(student, reference, rng):
    """Bias, variance and coverage are right, with ends included."""
    # Halves are exact in floating point, so an interval can end exactly at the truth.
    for r, side in ((4, -1), (5, 1), (12, -1)):
        truth = rng.integers(-6, 7) / 2
        offsets = np.append([-2, -3], rng.integers(6, 13, r - 2)) * side / 2
        slack = np.append([0, -0.5, 0, 1], rng.choice([-1, 0.5], r - 4))
        order = rng.permutation(r)
        study = (truth + offsets[order], (np.abs(offsets) + slack)[order], truth)
        assert_close(student.recovery(*study), reference.recovery(*study))
    assert_close(student.recovery(np.array([truth + 2]), np.array([1.0]), truth), (2.0, 0, 0))


@pytest.mark.points(3)
@pytest.mark.practice
def test_regret(student, reference, rng):
    """The regret is right for any losses and any actions."""
    for rounds, k in ((3, 2), (4, 4), (12, 3), (1, 3)):
        losses = rng.integers(0, 10, (rounds, k)).astype(float)
        actions = rng.integers(k, size=rounds)
        assert_close(student.regret(losses, actions), reference.regret(losses, actions), scale=1)
    # Each action is free in its own rounds, so following them beats every fixed action.
    actions = rng.permutation([0, 0, 1, 1, 2])
    losses = rng.integers(1, 10, (5, 3)) * (1 - np.eye(3)[actions])
    assert_close(student.regret(losses, actions), reference.regret(losses, actions))


@pytest.mark.points(2)
@pytest.mark.practice
def test_type_one_error(student, reference):
    """The type I error is right for any level and number of tests."""
    alpha = sympy.Symbol("alpha", positive=True)
    tests = sympy.Symbol("tests", positive=True, integer=True)
    answer, right = student.type_one_error(alpha, tests), reference.type_one_error(alpha, tests)
    assert_equivalent(answer, right, {"alpha": sympy.Interval.open(0, 1)})


@pytest.mark.points(2)
def test_match_questions(student, reference):
    """Each question is matched with the quantity that answers it."""
    why = {
        "spam": (
            "This asks for the excess risk: the filter's error on new cases, less that of the best "
            "possible rule. Training risk is about the mail that it was fitted to."
        ),
        "poll": (
            "This asks for the coverage: how often, over repeated polls, the interval holds the "
            "true value."
        ),
        "genes": (
            "This asks for the type I error: the chance of announcing an effect when there is none."
        ),
        "scales": (
            "This asks for the bias: how far the average reading lies from the truth, however much "
            "single readings scatter."
        ),
        "routes": (
            "This asks for the regret: the total loss of a sequence of choices, less that of the "
            "best fixed choice. Excess risk is about one rule on new cases, and not about a run of "
            "decisions."
        ),
        "assay": (
            "This asks for the variance: the scatter of the readings around their own mean, which "
            "needs no true value."
        ),
    }
    assert_choice(student.match_questions(), reference.match_questions(), why=why)


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. Good prediction says nothing about how a test was chosen. A study can have the "
            "best rule and still report the most significant of 20 tests as if it were the only "
            "one."
        ),
        "b": (
            "False. Bias is about where the estimates are centred, while coverage also depends on "
            "the margins. Intervals that are too narrow miss too often, even around an unbiased "
            "estimate."
        ),
        "c": (
            "True. Validity only limits false alarms. A test that was fixed in advance can be "
            "valid however poor the fitted rule is."
        ),
        "d": (
            "False. Regret compares totals with the best fixed action, which may itself lose in "
            "some rounds. Taking that action throughout gives a regret of zero."
        ),
        "e": (
            "True. Excess risk is measured from the best rule, and not from no errors. If the "
            "label is a fair coin whatever the features are, even the best rule is wrong half of "
            "the time."
        ),
        "f": (
            "False. The comparison is with the best of all rules for that same population, so no "
            "rule can do better. It is regret that can be negative, as its comparator may not "
            "switch."
        ),
        "g": (
            "True. A comparator that may switch can still keep to one action, so its total loss "
            "can only fall or stay, and your regret can only rise or stay."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
