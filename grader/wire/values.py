"""Python values as data, in a closed and bounded format. Anything else crosses as a handle."""

import ast
import math
import os
import pickle
from collections import Counter, namedtuple
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from pathlib import Path, PurePath
from types import EllipsisType, FunctionType
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
import sympy
from msgspec import msgpack

from grader.wire import containers, dates, formulas, subclasses, tables
from grader.wire.protocol import Lineage, Packed, StaysBehind, WireError, lineage
from grader.wire.twins import Twins

MAX_DEPTH = 120
MAX_TREE = 8 * 2**20
MAX_BULK = 128 * 2**20
MAX_INTEGER_BYTES = 2**15
MAX_FORMULA_NODES = 20_000

MAX_COLLISIONS = 25_000_000  # comparisons among members with equal hashes: a fifth of a second

_NUMBER_NAMES = """
    bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
    float16 float32 float64 longdouble complex64 complex128
"""
_TIME_UNITS = (*"YMWDhms", "ms", "us", "ns")
_TIME_NAMES = [f"{kind}[{unit}]" for kind in ("datetime64", "timedelta64") for unit in _TIME_UNITS]
# By name, since C's `long long` is another class than np.int64, though it has the same name.
_DTYPES = {np.dtype(name).name: np.dtype(name) for name in _NUMBER_NAMES.split() + _TIME_NAMES}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# Classes that can be an answer or an annotation. None does anything but hold data.
_CLASSES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict, range),
        *(type(None), type(...), np.ndarray, np.float64, np.int64),
    )
}
_ABILITIES = """
    __array__ __call__ __len__ __getitem__ __setitem__ __iter__ __next__ __enter__ __exit__ __neg__
    __add__ __sub__ __mul__ __truediv__ __matmul__ __pow__ __radd__ __rsub__ __rmul__ __rtruediv__
    __abs__ __contains__ __le__ __ge__ __gt__ __mod__ __floordiv__ __rmatmul__
"""
ABILITIES = _ABILITIES.split()
_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


class Handle:
    """Stands for an object that stayed on the other side. It equals nothing."""

    def __init__(self, number: int, kind: str, *_: object) -> None:
        self._number = number
        self._kind = kind

    def __eq__(self, other: object) -> bool:
        return False

    def __hash__(self) -> int:
        return self._number

    def __repr__(self) -> str:
        return f"<{self._kind}>"

    def as_data(self) -> Any:
        """The plain value that it holds, as a tensor holds an array. Or else the handle itself."""
        return self

    def as_shown(self) -> str:
        """The `repr` of the object itself, where that can be had."""
        return repr(self)


# From its number, the name of its kind, which of ABILITIES it has, and its class's lineage.
MakeHandle = Callable[[int, str, tuple[str, ...], Lineage], object]


class Codec:
    """One side's view of a conversation: what it has lent out, and the symbols it knows."""

    def __init__(self, handle: MakeHandle, *, trusting: bool, folder: str = "") -> None:
        """Paths inside `folder` cross relative to it, since its name differs on every run."""
        self.folder = folder
        # The judge may pickle a library's object for a worker, but never unpickles.
        self.may_pickle: Callable[[Any], bool] = lambda value: False
        self.unpickles = False
        self.is_theirs: Callable[[Handle], bool] = lambda handle: True
        self.lent: list[Any] = []
        self._numbers: dict[int, int] = {}  # where each was put in `lent`, by its id
        self.has_paths = False  # among what it has unpacked
        self.symbols: dict[str, Any] = {}
        self._handle = handle
        self._trusting = trusting
        self._bulk: list[bytes] = []
        self._unread = memoryview(b"")
        self._nodes = 0
        self._twins = Twins()

    def pack(self, value: Any) -> Packed:
        self._bulk, self._twins = [], Twins()
        packed = Packed(msgpack.encode(self._encode(value, 0)), b"".join(self._bulk))
        self._bulk, self._twins = [], Twins()
        _check_size(packed)
        return packed

    def unpack(self, packed: Packed) -> Any:
        """A fresh copy. Whatever the bytes, it raises only WireError or MemoryError."""
        _check_size(packed)
        self._unread, self._nodes, self._twins = memoryview(packed.bulk), 0, Twins()
        try:
            return self._decode(msgpack.decode(packed.tree), 0)
        except (WireError, MemoryError):
            raise
        except Exception as error:
            raise WireError("it is not a well-formed value") from error
        finally:
            self._unread, self._twins = memoryview(b""), Twins()

    def _encode(self, value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise WireError("it is nested too deeply")
        # The commonest values come first, since the search for any other kind is long.
        kind = type(value)
        if kind is float:
            return ["nan"] if value is np.nan else value  # `in` and `is` look for that very one
        if kind is np.ndarray and value.dtype in _DTYPE_NAMES:
            return self._twins.marked(value, self._array(value))
        if kind is tuple:
            return ["tuple", *[self._encode(part, depth + 1) for part in value]]
        if kind in (list, dict, set):
            tree = self._encode_any(value, depth) if value else [kind.__name__]
            return self._twins.marked(value, tree)
        return self._encode_any(value, depth)

    def _array(self, array: np.ndarray[Any, Any]) -> list[Any]:
        if array.nbytes > MAX_BULK:
            raise WireError("it is too large")
        self._bulk.append(array.tobytes())
        return ["array", _DTYPE_NAMES[array.dtype], array.shape]

    def _encode_any(self, value: Any, depth: int) -> Any:
        def node(tag: str, *parts: Any) -> list[Any]:
            return [tag, *[self._encode(part, depth + 1) for part in parts]]

        kind, arrays_so_far = type(value), len(self._bulk)
        if value is None or kind is bool:
            return value
        if kind is int and abs(value) < 2**63:
            return value
        if kind is str and not (self.folder and value.startswith(self.folder)):
            return value.encode(errors="replace").decode()
        if kind is bytes:
            return value
        if isinstance(value, Handle) and self.is_theirs(value):
            return ["yours", value._number]
        try:
            if parts := self._parts_of(value):
                return node(*parts)
            real = None if isinstance(value, Handle) else subclasses.real_of(value)
            if isinstance(real, Handle) and self.is_theirs(real):
                return ["yours", real._number]
            data = None if self.may_pickle(value) else subclasses.data_of(value)
            if data is not None:
                about = node("subclass", data, kind.__name__, hasattr(kind, "__missing__"))
                return [*about, self._lend(value)]
        except StaysBehind:
            del self._bulk[arrays_so_far:]
        if self.may_pickle(value):
            return node("pickle", np.frombuffer(pickle.dumps(value), np.uint8))
        return self._lend(value)

    def _parts_of(self, value: Any) -> tuple[Any, ...] | None:
        """A tag and plainer values, for one whose very class can be made again."""
        kind = type(value)
        if kind in (list, tuple):
            kinds = set(map(type, value)) if len(value) > 16 else set()
            is_bulk = kinds in ({float}, {np.float64}, {np.int64}, {np.bool_})
            if is_bulk and not (float in kinds and np.nan in value):
                return "numbers", np.array(value), kind is tuple, float in kinds
            return kind.__name__, *value
        if kind is dict:
            return "dict", *value.items()
        if kind in (set, frozenset):
            return kind.__name__, *sorted(value, key=repr)
        if kind is int:
            if value.bit_length() >= 8 * MAX_INTEGER_BYTES:
                raise WireError("it holds an astronomically large number")
            return "int", value.to_bytes(value.bit_length() // 8 + 1, "big", signed=True)
        if kind is str:
            return "inside", value.removeprefix(self.folder)
        if parts := containers.to_parts(value):
            return "container", *parts
        if kind in dates.KINDS:
            return "date", *dates.to_parts(value)
        if tables.is_pandas(value) and kind.__module__.partition(".")[0] == "pandas":
            return "table", *tables.to_parts(value)
        match value:
            case EllipsisType():
                return ("...",)
            case np.generic() if kind is value.dtype.type and value.dtype.name in _DTYPES:
                return "scalar", np.asarray(value, _DTYPES[value.dtype.name])
            case np.dtype() if value in _DTYPE_NAMES or value.kind == "O":
                return "dtype", np.empty(0, value)
            case np.ma.MaskedArray():
                return "masked", np.asarray(value), np.ma.getmaskarray(value)
            case np.ndarray() if kind is np.ndarray:
                return _array_parts(value)
            case PurePath():
                return "path", str(value)
            case tuple() if _has_only_fields(value):
                return "named", kind.__name__, value._fields, *value  # type: ignore[attr-defined]
            case complex() if kind is complex:
                return "complex", value.real, value.imag
            case Fraction() if kind is Fraction:
                return "fraction", int(value.numerator), int(value.denominator)
            case Decimal() if kind is Decimal:
                return "decimal", str(value)
            case np.random.Generator():
                state = value.bit_generator.state
                advance(value)
                return "generator", state
            case type() if is_plain_class(value):
                return "class", value.__name__
            case _ if formulas.is_formula(value):
                if isinstance(value, sympy.Symbol):
                    self.symbols[value.name] = value
                head, operands = formulas.to_parts(value)
                return "formula", head, *operands
        return None

    def _lend(self, value: Any) -> list[Any]:
        """A handle that stands for a third side's object is lent on."""
        number = self._numbers.get(id(value), len(self.lent))
        if number >= len(self.lent) or self.lent[number] is not value:  # one object, one handle
            number = self._numbers[id(value)] = len(self.lent)
            self.lent.append(value)
        named = isinstance(value, FunctionType) and value.__name__.isidentifier()
        kind = f"function {value.__name__}" if named else type(value).__name__
        if isinstance(value, type):
            kind = f"class {value.__module__}.{value.__name__}"
        bases = {name for base in type(value).__mro__[:-1] for name in vars(base)}
        abilities = [name for name in ABILITIES if name in bases]
        is_exception_class = isinstance(value, type) and issubclass(value, BaseException)
        bases_of = value if is_exception_class else type(value)
        return ["mine", number, kind, abilities, lineage(bases_of)]

    def _decode(self, tree: Any, depth: int) -> Any:
        if tree is None or type(tree) in (bool, int, float, str, bytes):
            return tree
        if depth > MAX_DEPTH:
            raise WireError("it is nested too deeply")
        match tree:
            case ["array", str(dtype), list(shape)]:
                size = _count(shape) * _DTYPES[dtype].itemsize
                data, self._unread = self._unread[:size], self._unread[size:]
                if dtype == "bool":  # a byte other than 0 or 1 would be true, yet not equal True
                    return np.frombuffer(data, np.uint8).astype(bool).reshape(shape)
                return np.frombuffer(data, _DTYPES[dtype]).reshape(shape).copy()
            case ["int", bytes(data)] if len(data) <= MAX_INTEGER_BYTES:
                return int.from_bytes(data, "big", signed=True)
            case ["mine", int(number), str(kind), list(abilities), list(bases)]:
                known = tuple(name for name in ABILITIES if name in abilities)
                return self._handle(number, kind[:100], known, msgspec.convert(bases[:20], Lineage))
            case ["twin", int(number), list(inner)]:
                return self._twins.joined(number, inner, self._decode(inner, depth + 1))
            case ["yours", int(number)] if number >= 0:
                return self.lent[number]
            case [str(tag), *parts]:
                return self._build(tag, [self._decode(part, depth + 1) for part in parts])
        raise ValueError("unknown node")

    def _build(self, tag: str, parts: list[Any]) -> Any:
        match tag, parts:
            case "list", _:
                return parts
            case "nan", []:
                return np.nan
            case "tuple", _:
                return tuple(parts)
            case "dict", []:
                return {}
            case "...", []:
                return ...
            case "container", [str(kind), *rest]:
                return containers.from_parts(kind, rest)
            case "scalar", [np.ndarray(ndim=0) as array]:
                return array[()]
            case "dtype", [np.ndarray() as array]:
                return array.dtype
            case "subclass", [data, str(name), bool(has_default), real]:
                return subclasses.stand_in(data, name, has_default, real)
            case "table", [str(kind), *rest]:
                return tables.from_parts(kind, rest)
            case "pickle", [np.ndarray() as data]:
                return pickle.loads(data.tobytes()) if self.unpickles else Handle(0, "object")
            case "set" | "frozenset", _:
                members = set(_with_few_collisions(parts))
                return members if tag == "set" else frozenset(members)
            case "named", [str(name), tuple(fields), *members] if len(fields) < 200:
                return _named_tuple(name, fields)(*members)
            case "masked", [np.ndarray() as data, np.ndarray() as mask] if mask.shape == data.shape:
                return np.ma.MaskedArray(data, mask.astype(bool))
            case "date", [str(kind), *rest]:
                return dates.from_parts(kind, rest)
            case "class", [str(name)]:
                return _CLASSES[name]
            case "inside", [str(rest)]:
                self.has_paths = True
                return self.folder + rest
            case "path", [str(text)]:
                self.has_paths = True
                return self._path(text)
            case "formula", [str(head), *rest]:
                self._nodes += 1
                if self._nodes > MAX_FORMULA_NODES:
                    raise WireError("it is too large")
                return formulas.from_parts(head, rest, self._symbol, trusting=self._trusting)
            case "dict", _ if all(type(pair) is tuple for pair in parts):
                keys = _with_few_collisions([key for key, _ in parts])
                return {key: value for key, (_, value) in zip(keys, parts, strict=True)}
            case "numbers", [np.ndarray(ndim=1) as array, bool(is_tuple), bool(are_pythons)]:
                numbers = array.tolist() if are_pythons else list(array)
                return tuple(numbers) if is_tuple else numbers
            case "native", [np.ndarray() as array]:
                return array
            case "records", [tuple(shape), str(layout), np.ndarray(ndim=1) as data]:
                return _records(shape, layout, data)
            case "objects", [tuple(shape), list(items)] if _count(shape) == len(items):
                return np.fromiter(items, object, len(items)).reshape(shape)
            case "complex", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "fraction", [int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case "decimal", [str(text)] if abs(Decimal(text).adjusted()) + len(text) < 5000:
                return Decimal(text)
            case "generator", [{"bit_generator": name} as state] if name in _GENERATORS:
                # The seed outlives a change of state, as the source of `spawn`'s children.
                bits = getattr(np.random, name)(crc32(repr(state).encode()))
                # numpy does not check a state's positions against bounds. The usual kind has none.
                if self._trusting or name == "PCG64":
                    bits.state = state
                return np.random.Generator(bits)
        raise ValueError("unknown node")

    def _path(self, text: str) -> PurePath:
        """One from a student can be opened only if it lies in their own folder."""
        if self._trusting:
            return Path(text)
        inside = bool(self.folder) and Path(os.path.normpath(text)).is_relative_to(self.folder)
        return Path(text) if inside else PurePath(text)

    def _symbol(self, name: str, assumptions: dict[str, bool]) -> Any:
        """Symbols match by name, and a student's assumptions about one are not believed."""
        if self._trusting:
            return sympy.Symbol(name, **assumptions)
        return self.symbols[name] if name in self.symbols else sympy.Symbol(name)


def advance(generator: np.random.Generator) -> None:
    """Move a generator on after lending its state.

    Its next draws are fresh, and do not depend on how many the borrower took. Copying the
    borrower's state back would let student code choose the inputs of the rest of a check.
    """
    bits = generator.bit_generator
    bits.state = type(bits)(generator.integers(2**32, size=4)).state


def is_plain_class(value: Any) -> bool:
    return isinstance(value, type) and _CLASSES.get(value.__name__) is value


def is_changeable(value: Any) -> bool:
    """Whether it is data that a function can change in place."""
    return isinstance(value, list | dict | set | np.ndarray) or tables.is_table(value)


def _array_parts(array: np.ndarray[Any, Any]) -> tuple[Any, ...]:
    """Of one that does not hold this machine's own kind of numbers."""
    if array.dtype.name in _DTYPES:
        return "native", np.asarray(array, _DTYPES[array.dtype.name])
    if array.dtype == object or array.dtype.kind == "T":
        return "objects", array.shape, array.ravel().tolist()
    if array.dtype.hasobject or not array.dtype.itemsize:
        raise StaysBehind
    layout = repr(np.lib.format.dtype_to_descr(array.dtype))
    return "records", array.shape, layout, np.frombuffer(array.tobytes(), np.uint8)


def _records(shape: tuple[Any, ...], layout: str, data: np.ndarray[Any, Any]) -> Any:
    """An array of texts, or of rows with named fields."""
    dtype = np.lib.format.descr_to_dtype(ast.literal_eval(layout[:10_000]))
    if dtype.hasobject or _count(shape) * dtype.itemsize != data.nbytes:
        raise ValueError("bad records")
    return np.frombuffer(data.tobytes(), dtype).reshape(shape).copy()


def _has_only_fields(value: tuple[Any, ...]) -> bool:
    """A test's result in scipy has other attributes too, and a student's class may have methods."""
    members = [*getattr(value, "__dict__", ()), *vars(type(value))]
    extras = {name for name in members if not name.startswith("_")} - set(
        getattr(value, "_fields", ())
    )
    return len(getattr(value, "_fields", ())) == len(value) > 0 and not extras


@lru_cache(maxsize=256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)  # it takes nothing but identifiers


def _with_few_collisions(members: list[Any]) -> Iterator[Any]:
    """One by one, so that the judge's timer can interrupt the making of a set from them."""
    if len(members) ** 2 > MAX_COLLISIONS:
        alike = Counter(str(hash(member)) for member in members)
        if sum(count**2 for count in alike.values()) > MAX_COLLISIONS:
            raise WireError("too many of its members have the same hash")
    yield from members


def _check_size(packed: Packed) -> None:
    if len(packed.tree) > MAX_TREE or len(packed.bulk) > MAX_BULK:
        raise WireError("it is too large")


def _count(shape: list[Any] | tuple[Any, ...]) -> int:
    """The number of elements. An empty array may not claim millions of empty rows."""
    if len(shape) > 32 or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError("bad shape")
    if 0 in shape and math.prod(length or 1 for length in shape) > 10**6:
        raise WireError("it is too large")
    return int(math.prod(shape))
