import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def random_population(rng, size):
    """Round numbers, with unequal masses and each class the likelier one somewhere."""
    weights = rng.choice(np.arange(1, 10), size, replace=False)
    counts = 1 + rng.multinomial(100 - size, weights / weights.sum())
    eta = rng.choice(np.arange(1, 10), size, replace=False) / 20
    eta[::2] = 1 - eta[::2]
    return counts / 100, eta.round(2)


def populations(rng):
    """The last holds both certain outcomes and a tie."""
    p, eta = random_population(rng, 6)
    eta[:3] = rng.permutation([0, 0.5, 1])
    return random_population(rng, 2), random_population(rng, 5), (p, eta)


@pytest.mark.points(3)
@pytest.mark.practice
def test_price_of_rounding(student, reference):
    """The price of rounding is right on both sides of 1/2."""
    eta = sympy.Symbol("eta", real=True)
    right = reference.price_of_rounding(eta)
    assert_equivalent(student.price_of_rounding(eta), right, {"eta": sympy.Interval(0, 1)})


@pytest.mark.points(2)
@pytest.mark.practice
def test_zero_one_risk(student, reference, rng):
    """The zero-one risk is right for good and bad decisions."""
    for p, eta in populations(rng):
        problem = p, eta, rng.permutation(np.arange(len(p)) % 2)
        assert_close(student.zero_one_risk(*problem), reference.zero_one_risk(*problem))
        problem = p, eta, np.ones(len(p), dtype=int)
        assert_close(student.zero_one_risk(*problem), reference.zero_one_risk(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_brier_risk(student, reference, rng):
    """The Brier risk is right for any scores."""
    for p, eta in populations(rng):
        problem = p, eta, rng.choice(11, len(p), replace=False) / 10
        assert_close(student.brier_risk(*problem), reference.brier_risk(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_best_risks(student, reference, rng):
    """Both least risks are right, also where η is 0, 1/2 or 1."""
    for problem in populations(rng):
        assert_close(student.best_risks(*problem), reference.best_risks(*problem))


@pytest.mark.points(4)
@pytest.mark.practice
def test_better_scores(student, reference, rng):
    """Your scores lower the Brier risk and change no decision."""
    small, large, extreme = populations(rng)
    problems = [(*small, 1 - small[1])]  # every decision is bad
    for p, eta in (large, extreme):
        grid = np.delete(np.arange(21), 10) / 20
        problems.append((p, eta, np.array([rng.choice(grid[abs(grid - e) > 0.06]) for e in eta])))
    # Scores that are too bold, too timid, and on the wrong side with little room to move.
    p, eta = small[0], rng.integers([65, 10], [90, 35]) / 100
    problems += [(p, eta, np.array(old)) for old in ([1.0, 0.0], [0.56, 0.44], [0.44, 0.56])]
    for p, eta, old in problems:
        new = as_numbers(student.better_scores(p, eta, old), old.shape)
        require(np.all(abs(new - 0.5) <= 0.5 + 1e-12), "A score must lie between 0 and 1.")
        flipped = (new >= 0.5) != (old >= 0.5)
        i = flipped.argmax()
        require(
            not flipped.any(),
            f"You change the decision at [{i}], where the score {old[i]:g} becomes {new[i]:g}. "
            "A score decides 1 if it is at least 1/2.",
        )
        before, after = (reference.brier_risk(p, eta, one) for one in (old, new))
        require(
            after < before - 1e-14,
            f"The Brier risk was {before:.6g} and is now {after:.6g}. It must fall.",
        )


@pytest.mark.points(3)
def test_true_statements(student, reference):
    """The true statements are chosen, and no others."""
    why = {
        "a": (
            "False. In the example, `[0.2, 0.45]` has less Brier risk than `[0.45, 0.55]` (0.209 "
            "against 0.2225), yet its zero-one risk is 0.44 against 0.20. A decision sees only "
            "which side of 1/2 a score is on."
        ),
        "b": (
            "False. Any scores on the same side of 1/2 as η give the best decisions, however far "
            "from η they are."
        ),
        "c": (
            "True. Only η itself has the least Brier risk, and comparing η with 1/2 picks the "
            "likelier class."
        ),
        "d": (
            "True. The gap between such a score and Y has size 1 for a wrong decision and 0 for a "
            "right one, and squaring changes neither."
        ),
        "e": (
            "False. The two figures are risks under different losses, and 0.16 is not a share of "
            "people. The best scores give exactly the best decisions, so both get 20% wrong."
        ),
        "f": (
            "False. The threshold moves to 0.2, and an old decision of 0 does not say whether η "
            "was 0.1 or 0.4. You need the probabilities."
        ),
    }
    assert_choice(student.true_statements(), reference.true_statements(), why=why)
