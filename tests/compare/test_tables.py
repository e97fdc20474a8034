"""Tables cross with their labels and types, and are compared by label."""

import numpy as np
import pandas as pd
import pytest

from grader import assert_close
from grader.compare.failure import Failure
from grader.wire.values import Codec, Handle

MEANS = pd.Series([1.5, 2.5, 4.0], index=pd.Index(["a", "b", "c"], name="g"), name="y")
MIXED = pd.DataFrame(
    {
        "count": pd.array([1, None, 3], dtype="Int64"),
        "kind": pd.Categorical(["lo", "hi", "lo"], ["lo", "hi"], ordered=True),
        "day": pd.to_datetime(["2026-01-01", None, "2026-03-29"]).tz_localize("Europe/London"),
        "wait": pd.to_timedelta([1, 2, 3], unit="h"),
        "name": ["Zoë", None, ""],
        "share": np.array([0.5, np.nan, np.inf], dtype="float32"),
        "flag": [True, False, True],
    }
)


def crossed(value):
    return Codec(Handle, trusting=False).unpack(Codec(Handle, trusting=True).pack(value))


@pytest.mark.parametrize(
    "table",
    [
        MIXED,
        MIXED.set_index(["kind", "flag"]),
        MIXED.set_index("day"),
        MIXED.iloc[:0],
        MIXED.groupby("flag")[["share"]].agg(["min", "max"]),
        pd.DataFrame(
            {"band": pd.cut([1, 5, 9], 3), "month": pd.period_range("2026-01", periods=3, freq="M")}
        ),
    ],
)
def test_a_table_crosses_as_it_is(table):
    pd.testing.assert_frame_equal(crossed(table), table)
    assert_close(crossed(table), table)


@pytest.mark.parametrize(
    "answer", [MEANS[::-1], MEANS.to_frame("mean"), MEANS.to_dict(), MEANS + 1e-9]
)
def test_the_same_values_under_the_same_labels_pass(answer):
    assert_close(answer, MEANS)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (MEANS.set_axis(["b", "a", "c"]), "differs in 2 of 3 places. The first is row 'b'"),
        (MEANS[:2], "has 2 rows where 3 are needed, and lacks 'c'"),
        (MEANS.set_axis(["a", "b", "z"]), "has a row 'z', which does not belong"),
        (MEANS.where(MEANS < 4), "The first is row 'c', where it is nan"),
        (MEANS.to_numpy(), "where a pandas Series is needed"),
    ],
)
def test_other_labels_or_values_fail(answer, says):
    with pytest.raises(Failure, match=says):
        assert_close(answer, MEANS)


def test_order_counts_only_when_asked():
    assert_close(MEANS, MEANS, ordered=True)
    with pytest.raises(Failure, match="rows in the wrong order"):
        assert_close(MEANS[::-1], MEANS, ordered=True)


def test_the_first_difference_is_marked_in_an_excerpt():
    right = pd.DataFrame({"x": np.arange(100.0), "y": np.arange(100.0)})
    wrong = right.copy()
    wrong.loc[[50, 70], "y"] = -1
    with pytest.raises(Failure) as caught:
        assert_close(wrong, right)
    excerpt = caught.value.table
    row, column = excerpt.marked
    assert (excerpt.rows[row][0], excerpt.header[column], excerpt.rows[row][column]) == (
        "50",
        "y",
        "-1",
    )


SORTED = pd.DataFrame({"y": [3, 1, 2]}).sort_values("y")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SORTED, SORTED.reset_index(drop=True)),
        (pd.Series([1, 2], [0.1 * 3, 1.0]), pd.Series([1, 2], [0.3, 1.0])),
    ],
)
def test_labels_that_differ_only_by_renumbering_or_rounding(one, other):
    assert_close(one, other)
    assert_close(other, one)


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        (pd.Series([0.2, 0.5, 0.3], [1, 2, 3]), pd.Series([0.2, 0.5, 0.3], [0, 1, 2])),
        (pd.Series([0.2, 0.5, 0.3], [0, 1, 2]), pd.Series([0.2, 0.5, 0.3], [1, 2, 3])),
        (pd.Series([9, 1, 2], ["a", "a", "b"]), {"a": 1, "b": 2}),
    ],
)
def test_labels_that_are_part_of_the_answer(answer, right):
    with pytest.raises(Failure):
        assert_close(answer, right)


def test_filtered_rows_may_be_sorted_and_renumbered_but_not_mixed_up():
    right = pd.DataFrame({"rent": [9, 7, 8], "area": [1, 2, 3]}, index=[0, 2, 5])
    answer = right.sort_values("rent").reset_index(drop=True)
    assert_close(answer, right)
    for wrong, options in ((answer, {"ordered": True}), (answer.assign(area=[1, 2, 3]), {})):
        with pytest.raises(Failure):
            assert_close(wrong, right, **options)
