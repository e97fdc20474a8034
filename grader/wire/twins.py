"""A list that stands twice in one value, as in `[[0] * 3] * 2`, arrives as one list.

Every occurrence still crosses in full, so a small message cannot stand for a vast value.
"""

from typing import Any

from msgspec import msgpack


class Twins:
    """Serves for the packing, or the unpacking, of one value."""

    def __init__(self) -> None:
        # By id. Each value is kept, so that no other gets its id meanwhile.
        self._packed: dict[int, tuple[int, Any, list[Any]]] = {}
        self._unpacked: dict[int, tuple[bytes, Any]] = {}

    def marked(self, value: Any, tree: list[Any]) -> list[Any]:
        """Its tree. When it comes again, that and the first both get the same number."""
        number, _, first = self._packed.setdefault(id(value), (len(self._packed), value, tree))
        if first is tree:
            return tree
        if first[0] != "twin":
            first[:] = ["twin", number, list(first)]
        return ["twin", number, tree]

    def joined(self, number: int, tree: list[Any], value: Any) -> Any:
        """The first value that came under this number, provided that it came as this one did."""
        text = msgpack.encode(tree)
        first_text, first = self._unpacked.setdefault(number, (text, value))
        return first if text == first_text else value
