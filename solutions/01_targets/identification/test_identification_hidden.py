import numpy as np
import pytest
import sympy

from grader import as_numbers, assert_choice, assert_close, assert_equivalent, require


def random_masses(rng, size):
    """Round numbers, so that a student can follow a practice run by hand."""
    return (1 + rng.multinomial(100 - size, rng.dirichlet([2] * size))) / 100


def assert_table(table, name="your table"):
    require(table.min() >= -1e-12, f"There is a negative probability in {name}.")
    assert_close(table.sum(), 1.0, what=f"The sum of {name}")


@pytest.mark.points(3)
@pytest.mark.practice
def test_recover(student, reference):
    """Both probabilities are right for every s and c."""
    s, c = sympy.symbols("s c", positive=True)
    # These ranges keep s below c. Ratios of polynomials that agree on them agree everywhere.
    half = sympy.Rational(1, 2)
    domain = {"s": sympy.Interval.open(0, half), "c": sympy.Interval(half, 1)}
    assert_equivalent(student.recover(s, c), reference.recover(s, c), domain)


@pytest.mark.points(3)
@pytest.mark.practice
def test_feature_twins(student, rng):
    """Your two tables have the same features and different targets."""
    for size, gap in ((2, rng.integers(1, 5) / 10), (5, rng.uniform(0.9, 0.99)), (1, 0.05)):
        p = random_masses(rng, size)
        first, second = as_numbers(student.feature_twins(p, float(gap)), (2, size, 2))
        for table, name in ((first, "your first table"), (second, "your second table")):
            assert_table(table, name)
            assert_close(table.sum(axis=1), p, what=f"The distribution of X in {name}")
        rise = (second[:, 1] - first[:, 1]) / p
        assert_close(rise, np.full(size, gap), scale=1, what="The rise in η between your tables")


@pytest.mark.points(3)
@pytest.mark.practice
def test_labelling_twins(student, rng):
    """Your two populations give the same labels and lie furthest apart."""
    small, large = (rng.choice(np.arange(1, 20), size, replace=False) / 20 for size in (2, 5))
    for s in (small, large, np.array([0, rng.uniform(0.01, 0.04), 0.005])):
        twins = student.labelling_twins(s)
        require(
            isinstance(twins, tuple | list) and len(twins) == 4,
            "Return four things: c_for_low, eta_low, c_for_high, eta_high.",
        )
        for name, c, eta in (("low", *twins[:2]), ("high", *twins[2:])):
            c, eta = as_numbers(c, (), f"c_for_{name}"), as_numbers(eta, s.shape, f"eta_{name}")
            require(0 < c <= 1 + 1e-9, f"c_for_{name} must be above 0 and at most 1.")
            require(eta.max() <= 1 + 1e-9, f"eta_{name} holds a probability above 1.")
            assert_close(c * eta, s, what=f"The s that your {name} population produces")
            require(
                (c if name == "low" else eta.max()) > 1 - 1e-6,
                f"Your {name} population produces s, but so does one with a {name}er η.",
            )


@pytest.mark.points(4)
@pytest.mark.practice
def test_moved_population(student, rng):
    """On your table the class weights are wrong by the amount asked."""
    for size, reach in ((2, 0.5), (3, -0.9), (5, 0.95), (4, -0.5)):
        source = random_masses(rng, 2 * size).reshape(size, 2)
        decisions = rng.permutation(np.arange(size) % 2)
        prevalence = int(rng.choice([1, 2, 3, 7, 8, 9])) / 10
        false_alarms, misses = (
            source[decisions != y, y].sum() / source[:, y].sum() for y in (0, 1)
        )
        promise = (1 - prevalence) * false_alarms + prevalence * misses
        # The gap goes this share of the way from the promise to an error rate of 1, or of 0.
        gap = float(f"{reach * (1 - promise if reach > 0 else promise):.2g}")
        table = student.moved_population(source, decisions, prevalence, gap)
        table = as_numbers(table, source.shape)
        assert_table(table)
        assert_close(table[:, 1].sum(), prevalence, what="Your table's prevalence")
        error = table[np.arange(size), 1 - decisions].sum()
        what = f"The weights promise {promise:.6g}, and the error rate on your table"
        assert_close(error, promise + gap, scale=1, what=what)


@pytest.mark.points(3)
def test_obstacles(student, reference):
    """You can tell identification from estimation and optimisation."""
    why = {
        "a": (
            "This is optimisation. The rows and the objective are the same in both runs, so the "
            "run with the higher loss has not reached the minimum."
        ),
        "b": (
            "This is identification. The data fix only the product of `c` and η, so both "
            "prevalences would fit equally well with any number of rows."
        ),
        "c": (
            "This is estimation. With `c` known, the observed distribution fixes η; the impossible "
            "value is the chance error of 40 rows, and more rows would shrink it."
        ),
        "d": (
            "This is identification. No refused applicant's outcome is ever seen, so without an "
            "assumption that links the groups, more granted loans say nothing about them."
        ),
        "e": (
            "This is optimisation, although the sample is small. A better fit to these same 60 "
            "rows exists, and the routine failed to find it."
        ),
    }
    assert_choice(student.obstacles(), reference.obstacles(), why=why)
