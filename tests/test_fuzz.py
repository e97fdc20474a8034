"""Whatever comes from a worker or a download gets a clean refusal. Set FUZZ to run longer."""

import io
import os
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from downloads import DOWNLOADS, Member, write_zip
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from grader.errors import GraderError
from grader.intake import names
from grader.intake.download import open_download, read_entry
from grader.judge import guard
from grader.worker import formulas, protocol
from grader.worker.protocol import Packed, WireError
from grader.worker.values import Codec, Handle

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ", 150)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
x = sympy.Symbol("x")
VALUE = [
    *(None, True, 2**70, 1.5, "β", b"b", 1j, Fraction(1, 3), Decimal("1.5"), {1: (2, {3})}),
    sympy.Piecewise((sympy.exp(x) / 3, (x > 0) & (x < 2.5)), (sympy.Max(x, sympy.pi), True)),
]
PACKED = Codec(Handle, trusting=True).pack([VALUE, np.eye(2), np.random.default_rng(0), [0.5] * 20])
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
    with guard.memory_limit(), guard.cpu_limit(10), suppress(WireError):
        Codec(Handle, trusting=False).unpack(packed)


def damaged(data):
    edits = st.lists(st.tuples(st.integers(0, len(data) - 1), st.binary(max_size=3)), max_size=4)

    def apply(edits):
        result = bytearray(data)
        for place, new in edits:
            result[place : place + 1] = new
        return bytes(result)

    return edits.map(apply)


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


MEMBER = Member(1, "Ada", "Example", {"threshold.py": "x = 1"})
NAMES = [name for build in DOWNLOADS.values() for name in build([MEMBER])]
odd_names = (
    st.sampled_from(NAMES)
    .flatmap(lambda name: damaged(name.encode()))
    .map(lambda data: data.decode(errors="replace"))
)


@fuzz
@given(st.lists(odd_names | st.text(min_size=1, max_size=30), min_size=1, max_size=4, unique=True))
def test_odd_names_in_a_download(tmp_path, listed):
    for name in listed:
        names.proper_name(name)
    kept = {name.replace("\0", "") or "x": "x = 1" for name in listed}
    try:
        download = open_download(write_zip(tmp_path / "download.zip", kept))
    except GraderError:
        return
    stems = [entry.student.id for entry in download.entries]
    assert len({stem.casefold() for stem in stems}) == len(stems)
    assert all(stem and "/" not in stem and not stem.startswith(".") for stem in stems)
    for entry in download.entries:
        files = read_entry(entry, {"threshold": "def f(): ..."}).files
        assert all((tmp_path / name).resolve().is_relative_to(tmp_path) for name in files)
