import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_options


def test_encode_example(student):
    """Age 80 is two deviations up, and an unseen ward is all zeros."""
    train = np.array([[50.0], [70.0]]), np.array([7, 3])
    new = np.array([[80.0], [60.0]]), np.array([7, 5])
    assert_close(student.encode(*train, *new), [[2.0, 0.0, 1.0], [0.0, 0.0, 0.0]])


def test_fit_example(student):
    """The sigmoid is 0.5 at 0, and the example's fit is (-1.59, 0.93)."""
    assert_close(student.sigmoid(np.array([0.0, 1.0, -1.0])), [0.5, 0.7310586, 0.2689414])
    X, y = np.array([[-1.0], [-1.0], [0.0], [1.0], [1.0]]), np.array([0, 0, 0, 0, 1])
    assert_close(student.fit(X, y, 0.1), [-1.59, 0.93], rtol=0.02)


def test_never_readmitted(student):
    """Of 40,000 admissions, choosing nobody gets 89% right and finds none."""
    y = np.repeat([1, 0], [4_400, 35_600])
    assert_close(student.report(np.array([], dtype=int), y), (0.89, 0.0, 0.0))


def test_one_month(student, figure):
    """A list of 200 has precision 0.4, and is only 87% accurate."""
    # A synthetic month, sorted by its first feature, which is the only one that the model uses.
    X = np.random.default_rng(0).integers(2, size=(2_000, 60)).astype(float)
    X[:, 0] = np.linspace(2, -2, 2_000)
    theta = np.array([-2.4, 1.0] + [0.0] * 59)
    y = np.zeros(2_000, dtype=int)
    y[:200:5] = y[1:200:5] = y[200:800:6] = y[800::30] = 1

    chosen = np.sort(as_numbers(student.shortlist(theta, X, 200), (200,)))
    assert_close(chosen, np.arange(200), what="Your shortlist, once sorted,")
    lists = np.arange(0), np.arange(200)
    nobody, listed = (as_numbers(student.report(rows, y), (3,)) for rows in lists)
    names = ["Accuracy", "Precision", "Recall"]
    chart = figure("Your report on one synthetic month", y="Fraction", categories=names)
    chart.bars("Never readmitted", nobody)
    chart.bars("The 200 at highest risk", listed)
    assert_close(listed, (0.87, 0.4, 80 / 220))


@pytest.mark.points(0)
def test_encode_constant_column(student):
    """A column that is constant in training is centred, and not divided."""
    train = np.array([[50.0, 3.0], [70.0, 3.0]]), np.array([7, 3])
    new = np.array([[45.0, 7.0]]), np.array([3])
    assert_close(student.encode(*train, *new), [[-1.5, 4.0, 1.0, 0.0]])


@pytest.mark.points(0)
def test_sigmoid_of_huge_scores(student):
    """Log-odds of -1000 and 1000 give 0 and 1, and not NaN."""
    assert_close(student.sigmoid(np.array([-1000.0, 1000.0])), [0.0, 1.0], scale=1)


@pytest.mark.points(0)
def test_report_on_one_patient(student):
    """A list of one patient, who is readmitted, has precision 1."""
    y = np.array([0, 1, 1, 0, 1, 0, 0, 1])
    assert_close(student.report(np.array([2]), y), (0.625, 1.0, 0.25))


@pytest.mark.points(0)
def test_choices_form(student):
    """Your choice is well formed (whether it is right is marked later)."""
    assert_options(student.usable_features(), "abcdef")
    assert_options(student.formulation(), "abcdefg")
