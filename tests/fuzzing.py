"""Seeded fuzzing. Set FUZZ to a number of examples to run longer."""

import copy
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

SEEDED = settings(
    max_examples=int(os.environ.get("FUZZ", 150)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def fuzz(test):
    return pytest.mark.slow(SEEDED(test))


def damaged(data):
    edits = st.lists(st.tuples(st.integers(0, len(data) - 1), st.binary(max_size=3)), max_size=4)

    def apply(edits):
        result = bytearray(data)
        for place, new in edits:
            result[place : place + 1] = new
        return bytes(result)

    return edits.map(apply)


ODD_VALUES = [None, True, 0, -1, 2**40, 1.5, "", "x", [], [[]], [None], {}, {"x": None}]


def mutated(document, odd=()):
    """Nested lists and dicts, with a few parts removed, made odd, or copied from elsewhere."""
    size = len(_slots(document))
    place = st.integers(0, size - 1)
    change = st.sampled_from([("remove", None), *(("put", one) for one in (*ODD_VALUES, *odd))])
    change |= st.tuples(st.just("copy"), place)

    def apply(changes):
        result = copy.deepcopy(document)
        for index, (action, value) in changes:
            if not (slots := _slots(result)):
                break
            holder, key = slots[index % len(slots)]
            if action == "copy":
                source, other = slots[value % len(slots)]
                value = source[other]
            if action == "remove":
                del holder[key]
            else:
                holder[key] = copy.deepcopy(value)
        return result

    return st.lists(st.tuples(place, change), min_size=1, max_size=3).map(apply)


def _slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [slot for key in keys for slot in ((value, key), *_slots(value[key]))]


def pieced(*pieces, most=12):
    """Text made of these pieces, in any order."""
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)
