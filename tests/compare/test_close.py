"""Each entry is judged by its own size, and each kind of value for what it is."""

import random
from collections import namedtuple
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest
import sympy

from grader import assert_choice, assert_close, assert_options
from grader.compare.failure import Undecided
from grader.compare.numbers import check_shape
from grader.wire.values import Codec, Handle

Fit = namedtuple("Fit", "slope intercept")
Other = namedtuple("Other", "intercept slope")
NOISE = 0.1 + 0.2 - 0.3
masked = np.ma.masked_array


def crossed(value):
    return Codec(Handle, trusting=False).unpack(Codec(Handle, trusting=True).pack(value))


@pytest.mark.parametrize(
    ("right", "same", "different"),
    [
        ((41.7, 3e-9), [[41.7, 3.000001e-9]], [(41.7, 3e-5), (41.7, 0), (41.7, 3.01e-9)]),
        ((41.7, 2.7182818e-25), [], [(41.7, 0), (41.7, 5.4365636e-25)]),
        (np.array([1e6, 3e-15]), [], [[1e6, 0], [1e6, 6e-15]]),
        (np.array([2.0, 4.8774213579e-28]), [[2, 0], [2, -1.2e-15]], [[2, 1e-9]]),
        (2500000, [2500000.0, 2500000.0000001], [2500001.0, 2500000.4, 2500001]),
        (2500000.0, [2500000, 2500000.1], [2500001.0]),
        ((2500000, 0.5), [(2500000.0, 0.5)], [(2500000.4, 0.5)]),
        (0, [NOISE, -NOISE, 0.0], [0.01, 1e-10]),
        (0.0, [NOISE], [0.01]),
        (NOISE, [0, -NOISE, 2 * NOISE], [0.01, 1e-10]),
        (1e-10, [1e-5 * 1e-5], [0, NOISE]),
        (1 + 2j, [complex(1, 2.0000000001), 1 + 2 * sympy.I], [1 - 2j, 1, 5**0.5]),
        (
            [1.0, 2.0],
            [np.array([1 + 1e-17j, 2]), sympy.Matrix([1, 2])],
            [[1 + 1j, 2], {1, 2}, np.array([[1], [2]])],
        ),
        ({0.3, 2}, [{0.1 + 0.2, 2.0}, [2, 0.3]], [{0.3}, {0.3, 3}, [2, 0.3, 2], 2]),
        ({1j, -1j}, [{1e-17 - 1j, 1j}], [{1j, 1}]),
        ({(1, 0.3), (2, 0.5)}, [{(2, 0.5), (1, 0.1 + 0.2)}], [{(1, 0.5), (2, 0.3)}]),
        (
            masked([1.0, 2], [0, 1]),
            [masked([1, 99], [0, 1])],
            [[1.0, 2], masked([1.0, 2], [1, 1]), masked([3, 2], [0, 1])],
        ),
        (np.array([1.0, 2]), [masked([1, 2])], [masked([1.0, 2], [0, 1])]),
        (
            date(2027, 1, 2),
            [np.datetime64("2027-01-02"), datetime(2027, 1, 2)],
            [date(2027, 2, 1), "2027-01-02", 20820],
        ),
        (
            datetime(2027, 1, 2, 9, tzinfo=timezone.utc),
            [datetime.fromisoformat("2027-01-02T10:00+01:00")],
            [datetime(2027, 1, 2, 9)],
        ),
        (
            np.array(["2027-01-02", "NaT"], "M8[D]"),
            [np.array(["2027-01-02", "NaT"], "M8[ns]")],
            [np.array(["2027-01-03", "NaT"], "M8[D]")],
        ),
        (timedelta(days=1), [np.timedelta64(24, "h")], [1, timedelta(hours=23)]),
        (Fit(2.0, 0.5), [(2, 0.5), Other(0.5, 2)], [Other(2, 0.5), (0.5, 2)]),
        ([Fit(2.0, 0.5)], [[Other(0.5, 2)]], [[Other(2, 0.5)]]),
        (("mean", 0.3, None), [["mean", 0.1 + 0.2, None]], [("Mean", 0.3, None), ("mean", 0.3, 0)]),
    ],
)
def test_right_passes_and_wrong_fails(right, same, different):
    for value in (right, *same):
        assert_close(crossed(value), right)
    for value in different:
        with pytest.raises(AssertionError):
            assert_close(crossed(value), right)


def test_a_named_tuple_keeps_its_fields():
    assert crossed(Fit(2.0, 0.5)).intercept == 0.5


def nested(chance, depth, leaf):
    """The same shape and numbers for the same state of `chance`, with each number put through `leaf`."""
    kind = chance.choice([tuple, list, dict, np.array]) if depth else None
    if kind is None:
        whole = chance.random() < 0.2
        return leaf(
            chance.randrange(10**9)
            if whole
            else chance.uniform(-9, 9) * 10.0 ** chance.randint(-9, 9)
        )
    parts = [
        nested(chance, 0 if kind is np.array else chance.randrange(depth), leaf)
        for _ in range(chance.randint(1, 4))
    ]
    return dict(enumerate(parts)) if kind is dict else kind(parts)


@pytest.mark.parametrize("seed", range(100))
def test_a_value_equals_itself_after_noise_and_never_with_one_entry_moved(seed):
    leaves, noise = [], random.Random(seed)
    value = nested(random.Random(seed), 3, lambda number: leaves.append(number) or number)
    noisy = nested(
        random.Random(seed), 3, lambda number: number * (1 + noise.uniform(-1, 1) * 1e-14)
    )
    assert_close(crossed(noisy), value)
    assert_close(value, crossed(value))
    for moved in leaves:
        step = 1 if isinstance(moved, int) else moved * 3e-6
        other = nested(
            random.Random(seed),
            3,
            lambda number, moved=moved, step=step: (
                number + step * (number is moved or number == moved)
            ),
        )
        with pytest.raises(AssertionError):
            assert_close(crossed(other), value)


@pytest.mark.parametrize(
    ("right", "same", "different"),
    [
        ("O(n^2)", ["o(n^2)", ["O( n^2 )"]], ["O(2^n)", "O(n)", "O(n*2)"]),
        ("p < 0.05", ["p<0.05"], ["p > 0.05", "p < 0.5", "p = 0.05"]),
        ("(1, 2)", ["(1,2)"], ["(2, 1)"]),
        ("-1", [-1], ["1", "+1"]),
        ("bias rises", ["Bias  rises."], ["rises bias", "bias"]),
        (["a", "c"], ["(a) and (c)", "c a", "A) , C)", "ca", {"C", "a"}], ["a", "abc", []]),
        (["O(n)", "O(n, m)"], ["O(n, m), O(n)"], ["O(m, n), O(n)"]),
        ("a, c", [["c", "a"]], ["a"]),
        (["I"], ["i"], ["II", "III"]),
        (["i", "v"], ["i, v"], ["iv"]),
        ("0.05", [0.05], [0.5]),
        ({"x < 1": "a", "x > 1": "b"}, [{"x>1": "B", "x<1": "a"}], [{"x < 1": "b", "x > 1": "a"}]),
    ],
)
def test_choices_are_compared_as_choices(right, same, different):
    for value in (right, *same):
        assert_choice(value, right)
    for value in different:
        with pytest.raises(AssertionError):
            assert_choice(value, right)


def test_a_word_that_is_no_option_is_refused():
    options = ["estimation", "optimisation", "p < 0.05"]
    assert_options("Optimisation, p<0.05", options)
    with pytest.raises(AssertionError, match="Did you mean 'optimisation'"):
        assert_options("optimization", options)


def test_integers_are_exact_unless_a_tolerance_is_stated():
    assert_close(1003, 1000, rtol=0.01)
    assert_close([4953, 5000], [5000, 5000], scale=100, rtol=1)
    for given, right in [(1003, 1000), ((10**17 + 1, 0.5), (10**17, 0.5))]:
        with pytest.raises(AssertionError):
            assert_close(given, right)


def test_a_shape_that_a_generator_drew_is_written_plainly():
    with pytest.raises(AssertionError, match=r"where shape \(2, any\) is needed"):
        check_shape(np.zeros(3), (np.int64(2), None), [0, 0, 0], "It")


@pytest.mark.parametrize("right", [1.279812543885835e-12, np.array([3.1, 7.6]) / 7e13])
def test_zeros_for_what_may_be_p_values_are_undecided(right):
    with pytest.raises(Undecided):
        assert_close(right * 0, right)
    assert_close(right * 0, -right)
