"""Whatever comes from a worker gets a clean refusal. Set FUZZ to run longer."""

import io
from collections import Counter, deque, namedtuple
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath

import numpy as np
import pandas as pd
import pytest
import sympy
from fuzzing import damaged, fuzz, mutated
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from grader.compare.display import show
from grader.judge import guard
from grader.wire import formulas, protocol, tables
from grader.wire.protocol import Packed, WireError
from grader.wire.values import Codec, Handle

x = sympy.Symbol("x")
VALUE = [
    *(None, True, 2**70, 1.5, "β", b"b", 1j, Fraction(1, 3), Decimal("1.5"), {1: (2, {3})}),
    sympy.Piecewise((sympy.exp(x) / 3, (x > 0) & (x < 2.5)), (sympy.Max(x, sympy.pi), True)),
]
PACKED = Codec(Handle, trusting=True).pack([VALUE, np.eye(2), np.random.default_rng(0), [0.5] * 20])
PLAIN = (int, float, complex, str, bytes, Fraction, Decimal, Handle)
PLAIN += (np.ndarray, np.random.Generator, sympy.Basic)
PLAIN += (date, time, timedelta, np.generic, PurePath, range, type, type(...), sympy.MatrixBase)
TAGS = "array int mine yours list tuple set dict floats objects complex fraction decimal generator"

leaves = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.binary(max_size=9)
)
leaves |= st.text(max_size=5) | st.sampled_from(
    ["float64", "bool", "1e999999", "Symbol", "Rational"]
)
trees = st.recursive(
    leaves,
    lambda part: (
        st.tuples(st.sampled_from(TAGS.split())).flatmap(
            lambda tag: st.lists(part, max_size=4).map(lambda parts: [*tag, *parts])
        )
        | st.lists(part, max_size=3)
    ),
)
atoms = st.sampled_from(
    [["formula", "Symbol", "x", ["dict"]], *(["formula", name] for name in formulas.CONSTANTS)]
    + [["formula", "Rational", p, q] for p in (0, -1, 9, 10**18) for q in (0, 1, 2)]
)
formula_trees = st.recursive(
    atoms,
    lambda part: st.tuples(
        st.sampled_from(sorted(formulas.HEADS)), st.lists(part, min_size=1, max_size=2)
    ).map(lambda pair: ["formula", pair[0], *pair[1]]),
    max_leaves=8,
)


def unpack(packed):
    """A value is refused, or else it is plain data that can cross again."""
    codec = Codec(Handle, trusting=False)
    with guard.memory_limit(), guard.cpu_limit(10):
        try:
            value = codec.unpack(packed)
        except WireError:
            return
        assert_plain(value)
        codec.exact = True
        codec.pack(value)
        assert codec.lent == []
        assert len(show(value)) < 1000


def assert_plain(value):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    if isinstance(value, pd.DataFrame | pd.Series):
        value = [*(list(axis[:99]) for axis in value.axes), value.head(99).to_numpy(object)]
    if isinstance(value, list | tuple | set | frozenset | deque):
        for part in value:
            assert_plain(part)
    else:
        assert value is None or isinstance(value, PLAIN) or tables.is_pandas(value)


@pytest.mark.parametrize("kind", [np.int64, np.uint64, np.int32, np.float32, np.bool_])
def test_an_array_keeps_the_very_class_of_its_entries(kind):
    codec = Codec(Handle, trusting=False)
    assert type(codec.unpack(codec.pack(np.ones(1, kind)))[0]) is kind


def test_values_survive_the_crossing():
    assert Codec(Handle, trusting=False).unpack(PACKED)[0] == VALUE


@fuzz
@given(damaged(PACKED.tree))
def test_damaged_values(tree):
    unpack(Packed(tree, PACKED.bulk))


@fuzz
@given(trees | formula_trees, st.binary(max_size=32))
def test_made_up_values(tree, bulk):
    unpack(Packed(msgpack.encode(tree), bulk))


k, f = sympy.Symbol("k"), sympy.Function("f")
TIMES = pd.date_range("2027-01-01", periods=2, tz="Europe/London")
RICH_VALUES = {
    "table": pd.DataFrame({"a": [1, 2], "b": ["x", None], "c": [{1}, 2.5]}, index=TIMES),
    "gaps": [pd.Series(["x", None, np.nan], dtype=kind) for kind in (object, "string", None)],
    "typed": pd.DataFrame(
        {"a": pd.array([1, None]), "b": pd.Categorical(["x", "y"]), "c": pd.cut([1, 2], 2)},
        index=pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]),
    ),
    "series": [pd.Series([1.0, 2.0], pd.period_range("2027", periods=2, freq="M")), TIMES[0], pd.NA],
    "dates": [date(2027, 1, 1), datetime(2027, 1, 1), time(1), timedelta(1), np.datetime64("2027")],
    "exact": [np.int8(1), range(3), Counter("aa"), deque([1]), np.eye(1).view(np.matrix), sympy.eye(2) * x],
    "others": [namedtuple("P", "a b")(1, 2), np.ma.array([1, 2], mask=[0, 1]), PurePath("a"), int, ...],
    "calculus": [sympy.Sum(f(k) * sympy.IndexedBase("a")[k], (k, 1, x)), sympy.Integral(x, (x, 0, 1)), f(x).diff(x).subs(x, 1)],
    "sets": [sympy.Interval(0, 1) | sympy.FiniteSet(3, x), sympy.imageset(k, 2 * k, sympy.Integers), sympy.Range(3)],
}  # fmt: skip


@pytest.mark.parametrize("kind", RICH_VALUES)
@fuzz
@given(st.data())
def test_tables_dates_and_structures_with_parts_out_of_place(kind, data):
    codec = Codec(Handle, trusting=True)
    codec.exact = True
    packed = codec.pack(RICH_VALUES[kind])
    assert repr(Codec(Handle, trusting=False).unpack(packed)) == repr(RICH_VALUES[kind])
    tree = data.draw(mutated(msgpack.decode(packed.tree), ["object", "dateutil/x", ["tuple"]]))
    unpack(Packed(msgpack.encode(tree), packed.bulk))


@fuzz
@given(st.binary(max_size=40) | damaged(msgpack.encode(protocol.Returned(Packed(b"x"), "out"))))
def test_damaged_messages(body):
    for data in (body, len(body).to_bytes(4, "big") + body):
        with suppress(WireError, EOFError):
            assert isinstance(protocol.receive(io.BytesIO(data)), protocol.Message)


@pytest.mark.parametrize(
    "tree",
    [
        ["formula", "sin", "__import__('os').getpid()"],
        ["formula", "Function", "f"],
        ["array", "object", [1]],
        ["array", "float64", [10**12]],
        ["array", "float64", [10**9, 0]],
        ["decimal", "1e999999999"],
        ["yours", 0],
        ["formula", "factorial", ["formula", "Rational", 10**18, 1]],
    ],
)
def test_dangerous_values_are_refused(tree):
    with pytest.raises(WireError):
        Codec(Handle, trusting=False).unpack(Packed(msgpack.encode(tree)))


def test_depth_and_size_are_bounded():
    for tree in (b"\x92\xa4list" * 100_000 + b"\xc0", b"\xdd\xff\xff\xff\xff", bytes(3 * 2**20)):
        with pytest.raises(WireError):
            Codec(Handle, trusting=False).unpack(Packed(tree))
