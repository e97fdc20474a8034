import numpy as np
import pytest
import sympy

from grader import assert_close, assert_equivalent

NAMES = ["sensitivity", "specificity", "prevalence", "source", "target"]
se, sp, prevalence, source, target = sympy.symbols(NAMES, positive=True)
PROBABILITIES = dict.fromkeys(NAMES, sympy.Interval.open(0, 1))


def sample(rng, hits, misses, false_alarms, rejections):
    counts = [hits, misses, false_alarms, rejections]
    rows = rng.permutation(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0))
    return rows[:, 0], rows[:, 1]


@pytest.mark.points(4)
@pytest.mark.practice
def test_risk(student, reference):
    """The risk is right at every prevalence."""
    answer = student.risk(se, sp, prevalence)
    assert_equivalent(answer, reference.risk(se, sp, prevalence), PROBABILITIES)


@pytest.mark.points(2)
@pytest.mark.practice
def test_balanced_error(student, reference):
    """The balanced error treats both classes alike."""
    answer = student.balanced_error(se, sp)
    assert_equivalent(answer, reference.balanced_error(se, sp), PROBABILITIES)


@pytest.mark.points(4)
@pytest.mark.practice
def test_class_weights(student, reference):
    """The class weights are right for any two prevalences."""
    answer = student.class_weights(source, target)
    assert_equivalent(answer, reference.class_weights(source, target), PROBABILITIES)


@pytest.mark.points(3)
@pytest.mark.practice
def test_reweighted_risk(student, reference, rng):
    """The estimate uses the stated prevalence, not the sample's own."""
    low, high = rng.integers(5, 25) / 100, rng.integers(51, 70) / 100
    for shift in ((low, high), (1 - low, 1 - high)):
        y, predicted = sample(rng, *rng.permutation([2, 3, 4]), rng.integers(5, 8))
        problem = (y, predicted, *shift)
        assert_close(student.reweighted_risk(*problem), reference.reweighted_risk(*problem))


@pytest.mark.points(2)
@pytest.mark.practice
def test_reweighting_recovers_the_risk(student, reference, rng):
    """At the source's own prevalence, the estimate is the destination's risk."""
    hits, misses, false_alarms, rejections = rng.integers([2, 1, 3, 9], [5, 3, 6, 14])
    y, predicted = sample(rng, hits, misses, false_alarms, rejections)
    new = rng.integers(55, 90) / 100
    right = reference.risk(hits / (hits + misses), rejections / (rejections + false_alarms), new)
    assert_close(student.reweighted_risk(y, predicted, y.mean(), new), right)


@pytest.mark.points(1)
@pytest.mark.practice
def test_reweighted_risk_at_the_edges(student, reference, rng):
    """A sample may hold no errors, or no positives."""
    shift = rng.integers(5, 25) / 100, rng.integers(51, 70) / 100
    assert_close(student.reweighted_risk(*sample(rng, 2, 0, 0, 3), *shift), 0, scale=1)
    problem = (*sample(rng, 0, 0, 2, 3), *shift)
    assert_close(student.reweighted_risk(*problem), reference.reweighted_risk(*problem))
