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
    assert_choice(student.match_questions(), reference.match_questions())


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    assert_choice(student.true_statements(), reference.true_statements())
