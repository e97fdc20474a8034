import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_options, require

P = np.array([0.7, 0.3])
LOSS = np.array([[0.0, 1.0], [1.0, 0.0]])


def test_true_risks_example(student):
    """The two constant rules have true risks 0.3 and 0.7."""
    assert_close(student.true_risks(P, LOSS), [0.3, 0.7])


def test_fit_example(student):
    """The sample 1, 0, 1, 1 picks rule 1, with training risk 0.25."""
    assert_close(student.fit(LOSS, np.array([1, 0, 1, 1])), (1, 0.25))


@pytest.mark.points(2)
def test_three_risks_example(student, figure):
    """The example's three risks are 0.21, 0.3 and 0.3864."""
    assert_close(student.three_risks(P, LOSS, 3), (0.21, 0.3, 0.3864))
    assert_close(student.three_risks(P, LOSS[:1], 3), (0.3, 0.3, 0.3))

    sizes = [1, 3, 5, 7]
    risks = np.array([as_numbers(student.three_risks(P, LOSS, n), (3,)) for n in sizes])
    chart = figure("Optimism shrinks as the sample grows", "sample size", "expected risk")
    chart.line("training risk of the fitted rule", sizes, risks[:, 0])
    chart.line("true risk of the fitted rule", sizes, risks[:, 2])
    chart.level("lowest true risk", risks[0, 1])


@pytest.mark.points(0)
def test_unlucky_sample_example(student):
    """By your own `fit`, your sample for the example is unlucky."""
    sample = as_numbers(student.unlucky_sample(P, LOSS, 3), (3,))
    require(np.isin(sample, [0, 1]).all(), "A sample holds outcome numbers: here 0 and 1.")
    rule, training = as_numbers(student.fit(LOSS, sample.astype(int)), (2,))
    require(rule in (0, 1), "`fit` must return a row number first: here 0 or 1.")
    true = [0.3, 0.7][int(rule)]
    require(
        training > true,
        f"On your sample {sample.astype(int).tolist()}, your fitted rule has the training risk "
        f"{training:.4g}, which is not above its true risk of {true:.4g}.",
    )


@pytest.mark.points(0)
def test_true_risks_second_example(student):
    """Two rules on three outcomes have the true risks 1.7 and 2."""
    p, loss = np.array([0.5, 0.3, 0.2]), np.array([[1.0, 4, 0], [2, 0, 5]])
    assert_close(student.true_risks(p, loss), [1.7, 2.0])


@pytest.mark.points(0)
def test_unlucky_is_strict(student):
    """A sample is not unlucky if its training risk only equals the true risk."""
    p, loss = np.array([0.5, 0.5]), np.array([[1.0, 3.0]])
    sample = as_numbers(student.unlucky_sample(p, loss, 4), (4,))
    require(np.isin(sample, [0, 1]).all(), "A sample holds outcome numbers: here 0 and 1.")
    _, training = as_numbers(student.fit(loss, sample.astype(int)), (2,))
    require(
        training > 2,
        f"By your own `fit`, your sample has the training risk {training:.4g}, "
        "which is not above the only rule's true risk of 2.",
    )


@pytest.mark.points(0)
def test_statements_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.true_statements(), "abcdefg")
