"""A short name for any content, by which a change to it is noticed."""

from hashlib import blake2b

import msgspec


def digest(*parts: object) -> str:
    return blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()
