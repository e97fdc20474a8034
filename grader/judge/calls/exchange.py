"""The record of one call that a check made."""

from collections import defaultdict
from hashlib import blake2b
from typing import Any

from msgspec import Struct, msgpack

from grader.wire.protocol import MODULE, Packed
from grader.wire.values import Codec, Handle

MAX_KEPT = 2**20  # bytes of one value
_TOO_LARGE = "too large to show"


class Exchange(Struct):
    function: str  # the student's function, even when the call is to something that it returned
    attribute: str
    arguments: Packed | None
    origin: "Exchange | None" = None  # the call that returned what is being called
    result: Packed | None = None
    value: Any = None
    output: str = ""
    handle: int = MODULE  # of the object that was asked
    raised: str = ""  # the exception that the call ended in, with its text
    inspects: bool = False  # it looked at the function itself, and did not run it
    is_data: bool = False  # the result holds no object that stayed in the worker

    @property
    def is_abridged(self) -> bool:
        return any(one and _TOO_LARGE.encode() in one.tree for one in (self.arguments, self.result))


def abridged(packed: Packed, *, arguments: bool = False) -> Packed:
    """A large value is kept only as a stand-in, which equals that of an equal value."""
    if len(packed.tree) + len(packed.bulk) <= MAX_KEPT:
        return packed
    fingerprint = blake2b(packed.tree, digest_size=16)
    fingerprint.update(packed.bulk)
    tree: Any = ["mine", 0, _TOO_LARGE, [], []]
    if arguments:
        tree = ["tuple", ["tuple", tree], ["dict"]]
    return Packed(msgpack.encode(tree), fingerprint.digest())


def view(packed: Packed, *, trusting: bool = False) -> Any:
    """A recorded value, for showing and comparing, with inert handles."""
    codec = Codec(Handle, trusting=trusting, folder=".")
    codec.lent = defaultdict(lambda: Handle(0, "function"))  # type: ignore[assignment]
    return codec.unpack(packed)
