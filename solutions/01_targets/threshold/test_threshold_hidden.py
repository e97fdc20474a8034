import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_close, assert_equivalent, require

eta, c_fp, c_fn = sympy.symbols("eta c_fp c_fn", positive=True)
PROBABILITY = {"eta": sympy.Interval(0, 1)}


def unequal_costs(rng):
    """A cheap error and a dear one."""
    return rng.integers(5, 20) / 10, rng.integers(30, 90) / 10


@pytest.mark.points(3)
@pytest.mark.practice
def test_conditional_costs(student, reference):
    """Each decision's expected cost is right."""
    answer = student.conditional_costs(eta, c_fp, c_fn)
    assert_equivalent(answer, reference.conditional_costs(eta, c_fp, c_fn), PROBABILITY)


@pytest.mark.points(4)
@pytest.mark.practice
def test_threshold(student, reference):
    """The threshold is right for all positive costs."""
    assert_equivalent(student.threshold(c_fp, c_fn), reference.threshold(c_fp, c_fn))


@pytest.mark.points(3)
@pytest.mark.practice
def test_decide(student, reference, rng):
    """The cheaper decision is chosen, whichever error is dearer."""
    cheap, dear = unequal_costs(rng)
    for costs in ((cheap, dear), (dear, cheap)):
        near = reference.threshold(*costs) + np.array([-1e-5, 1e-5])
        etas = rng.permutation(np.concatenate([rng.random(8), near]))
        assert_close(student.decide(etas, *costs), reference.decide(etas, *costs))


@pytest.mark.points(2)
@pytest.mark.practice
def test_decide_at_the_edges(student, rng):
    """Certain cases, very unequal costs and ties are decided well."""
    cheap, _ = unequal_costs(rng)
    etas = np.array([0.0, 1e-4, 1e-2, 1.0])
    assert_close(student.decide(etas, cheap, 1000 * cheap), [0, 0, 1, 1])
    tie = as_numbers(student.decide(np.array([0.5]), cheap, cheap), (1,))
    require(tie[0] in (0, 1), "At a tie the decision may be 0 or 1, but nothing else.")


@pytest.mark.points(3)
@pytest.mark.practice
def test_average_cost(student, reference, rng):
    """The average cost charges each kind of error its own price."""
    counts = rng.permutation([1, 2, 3, 4]) + rng.integers(3)
    rows = rng.permutation(np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], counts, axis=0))
    problem = (rows[:, 0], rows[:, 1], *unequal_costs(rng))
    assert_close(student.average_cost(*problem), reference.average_cost(*problem))


@pytest.mark.points(1)
@pytest.mark.practice
def test_average_cost_at_the_edges(student, rng):
    """Right decisions cost nothing, and a class may be absent."""
    cheap, dear = unequal_costs(rng)
    y, ill = rng.permutation([0, 0, 1, 1, 1]), np.ones(3, dtype=int)
    assert_close(student.average_cost(y, y, cheap, dear), 0, scale=dear)
    assert_close(student.average_cost(ill, 1 - ill, cheap, dear), dear)
