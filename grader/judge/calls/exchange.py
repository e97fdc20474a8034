"""The record of one call that a check made."""

import sys
from collections import defaultdict
from hashlib import blake2b
from types import FrameType
from typing import Any

from msgspec import Struct, msgpack

from grader.wire.protocol import MODULE, Packed, Raised
from grader.wire.values import Codec, Handle

MAX_KEPT = 2**20  # bytes of one value
_TOO_LARGE = "too large to show"

# Where a check made a call: a line and an instruction for each of its frames, the outermost first.
Site = tuple[tuple[int, int], ...]


class Exchange(Struct):
    function: str  # the student's function, even when the call is to something that it returned
    attribute: str
    arguments: Packed | None
    origin: "Exchange | None" = None  # the call that returned what is being called
    result: Packed | None = None
    value: Any = None
    output: str = ""
    handle: int = MODULE  # of the object that was asked
    raised: Raised | None = None  # the exception that the call ended in
    was_refused: bool = False  # the sandbox denied it something
    site: Site = ()
    inspects: bool = False  # it looked at the function itself, and did not run it
    is_data: bool = False  # the result holds no object that stayed in the worker

    @property
    def is_abridged(self) -> bool:
        return any(one and _TOO_LARGE.encode() in one.tree for one in (self.arguments, self.result))


def site_in(file: str) -> Site:
    """Of the call that is being made now."""
    frame: FrameType | None = sys._getframe(2)
    site: Site = ()
    while file and frame:
        if frame.f_code.co_filename == file:
            site = ((frame.f_lineno, frame.f_lasti), *site)
        elif site and "_pytest" in frame.f_code.co_filename:
            break
        frame = frame.f_back
    return site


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
