"""Tables as plain data, with their labels and types. pandas is imported only if one comes."""

import contextlib
import re
import sys
from typing import Any

import numpy as np
from msgspec import msgpack

from grader.wire.dates import zone_from_parts, zone_to_parts
from grader.wire.protocol import StaysBehind

_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean")
Parts = tuple[Any, ...]


def is_pandas(value: Any) -> bool:
    pd = sys.modules.get("pandas")
    if pd is None:
        return False
    if value is pd.NA or value is pd.NaT:
        return True
    holders = (pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
    scalars = (pd.Timestamp, pd.Timedelta, pd.Period, pd.Interval)
    return isinstance(value, (*holders, *scalars, pd.api.extensions.ExtensionDtype))


def is_table(value: Any) -> bool:
    return is_pandas(value) and hasattr(value, "iloc")


def to_parts(value: Any) -> Parts:
    """A kind, and parts that are plain data or smaller pandas objects."""
    pd = sys.modules["pandas"]
    if value is pd.NA or value is pd.NaT:
        return ("NA" if value is pd.NA else "NaT",)
    if isinstance(value, pd.DataFrame):
        return "frame", value.columns, value.index, [_column(part) for _, part in value.items()]
    if isinstance(value, pd.Series):
        return "series", value.name, value.index, _column(value)
    if isinstance(value, pd.RangeIndex):
        return "range", value.name, value.start, value.stop, value.step
    if isinstance(value, pd.MultiIndex):
        return "levels", [value.get_level_values(n) for n in range(value.nlevels)]
    if isinstance(value, pd.Index):
        has_frequency = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return "index", value.name, _column(value), value.freqstr if has_frequency else None
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return "array", _column(pd.Series(value))
    if isinstance(value, pd.api.extensions.ExtensionDtype):
        empty = _column(pd.Series([], dtype=value))
        if _series(empty).dtype != value:
            raise StaysBehind
        return "dtype", empty
    return "scalar", _column(pd.Series([value]))


def from_parts(kind: str, parts: list[Any]) -> Any:
    import pandas as pd

    match kind, parts:
        case "NA" | "NaT", []:
            return pd.NA if kind == "NA" else pd.NaT
        case "frame", [pd.Index() as columns, pd.Index() as index, list(every)]:
            frame = pd.DataFrame(
                {n: _series(one, len(index)) for n, one in enumerate(every)},
                index=pd.RangeIndex(len(index)),
            )
            frame.index, frame.columns = index, columns
            return frame
        case "series", [name, pd.Index() as index, column]:
            series = _series(column, len(index))
            series.index, series.name = index, name
            return series
        case "range", [name, int(start), int(stop), int(step)] if (
            len(range(start, stop, step)) < 10**8
        ):
            return pd.RangeIndex(start, stop, step, name=name)
        case "levels", [list(levels)] if all(isinstance(level, pd.Index) for level in levels):
            return pd.MultiIndex.from_arrays(levels)
        case "index", [name, column, str() | None as frequency]:
            values = _series(column)
            index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
            with contextlib.suppress(ValueError):  # the name of a custom one does not say it all
                return type(index)(index, freq=frequency[:20]) if frequency else index
            return index
        case "array", [column]:
            return _series(column).array
        case "dtype", [column]:
            return _series(column, 0).dtype
        case "scalar", [column]:
            return _series(column, 1).iloc[0]
    raise ValueError("unknown kind of table")


def _column(values: Any) -> Parts:
    """Of a Series or an Index."""
    pd = sys.modules["pandas"]
    dtype, array = values.dtype, values.array
    if isinstance(dtype, pd.CategoricalDtype):
        return "categories", array.categories, np.asarray(array.codes), bool(dtype.ordered)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", np.asarray(array.tz_convert(None)), zone_to_parts(dtype.tz)
    if isinstance(dtype, pd.PeriodDtype):
        return "periods", np.asarray(array.asi8), array.freqstr
    if isinstance(dtype, pd.IntervalDtype):
        return "intervals", array.left, array.right, array.closed
    if _NULLABLE.fullmatch(dtype.name):
        return (
            "nullable",
            values.to_numpy(dtype.numpy_dtype, na_value=0),
            np.asarray(values.isna()),
            dtype.name,
        )
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return "plain", np.asarray(values)
    if not isinstance(dtype, np.dtype | pd.StringDtype):  # sparse, or Arrow's
        raise StaysBehind
    items = values.to_numpy(object)
    if pd.api.types.infer_dtype(items, skipna=True) != "string" and not isinstance(
        dtype, pd.StringDtype
    ):
        return "objects", items.tolist()
    # Text travels as bulk, like numbers, since a long column of it would overflow the tree.
    items = items.copy()
    for at in np.flatnonzero(pd.isna(items)):
        if items[at] is not None:
            items[at] = np.nan
    texts = msgpack.encode(items.tolist(), enc_hook=str)
    return (
        "texts",
        np.frombuffer(texts, np.uint8),
        dtype.name if isinstance(dtype, pd.StringDtype) else "object",
    )


def _series(column: Any, length: int | None = None) -> Any:
    series = _values(column)
    if length not in (None, len(series)):
        raise ValueError("a column has the wrong length")
    return series


def _values(column: Any) -> Any:
    import pandas as pd

    match column:
        case "plain", np.ndarray(ndim=1) as values:
            return pd.Series(values)
        case "objects", list(items):
            return pd.Series(np.fromiter(items, object, len(items)), dtype=object)
        case "texts", np.ndarray() as data, "object" | "str" | "string" as dtype:
            texts = msgpack.decode(data.tobytes(), type=list[str | float | None])
            return pd.Series(texts, dtype=dtype)
        case "nullable", np.ndarray(ndim=1) as values, np.ndarray() as missing, str(dtype) if (
            _NULLABLE.fullmatch(dtype)
        ):
            return pd.Series(values, dtype=dtype).mask(missing.astype(bool))
        case "categories", pd.Index() as categories, np.ndarray(ndim=1) as codes, bool(ordered):
            return pd.Series(pd.Categorical.from_codes(codes, categories, ordered))
        case "zoned", np.ndarray(ndim=1) as values, zone if values.dtype.kind == "M":
            return pd.Series(values).dt.tz_localize("UTC").dt.tz_convert(zone_from_parts(zone))
        case "periods", np.ndarray(ndim=1) as ordinals, str(frequency) if len(frequency) < 20:
            return pd.Series(
                pd.arrays.PeriodArray(ordinals.astype(np.int64), dtype=pd.PeriodDtype(frequency))
            )
        case "intervals", pd.Index() as left, pd.Index() as right, str(closed):
            return pd.Series(pd.arrays.IntervalArray.from_arrays(left, right, closed))
    raise ValueError("unknown kind of column")
