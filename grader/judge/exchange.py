"""The record of one call that a check made."""

from hashlib import blake2b
from typing import Any

from msgspec import Struct, msgpack

from grader.wire.protocol import Packed

MAX_KEPT = 2**20  # bytes of one value


class Exchange(Struct):
    function: str  # the student's function, even when the call is to something that it returned
    attribute: str
    arguments: Packed | None
    origin: "Exchange | None" = None  # the call that returned what is being called
    result: Packed | None = None
    value: Any = None
    output: str = ""
    inspects: bool = False  # it looked at the function itself, and did not run it
    is_data: bool = False  # the result holds no object that stayed in the worker


def abridged(packed: Packed, *, arguments: bool = False) -> Packed:
    """A large value is kept only as a stand-in, which equals that of an equal value."""
    if len(packed.tree) + len(packed.bulk) <= MAX_KEPT:
        return packed
    fingerprint = blake2b(packed.tree, digest_size=16)
    fingerprint.update(packed.bulk)
    tree: Any = ["mine", 0, "too large to show", [], []]
    if arguments:
        tree = ["tuple", ["tuple", tree], ["dict"]]
    return Packed(msgpack.encode(tree), fingerprint.digest())
