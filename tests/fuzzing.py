"""Seeded fuzzing. Set FUZZ to a number of examples to run longer."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ", 150)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def damaged(data):
    edits = st.lists(st.tuples(st.integers(0, len(data) - 1), st.binary(max_size=3)), max_size=4)

    def apply(edits):
        result = bytearray(data)
        for place, new in edits:
            result[place : place + 1] = new
        return bytes(result)

    return edits.map(apply)
