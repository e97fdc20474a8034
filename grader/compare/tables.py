"""pandas tables: rows and columns are matched by their labels, and then compared entry by entry."""

import contextlib
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.compare.display import show
from grader.compare.failure import Failure, wrong_kind
from grader.result import Excerpt
from grader.text import counted

ROWS_SHOWN, COLUMNS_SHOWN = 5, 6
Differences = Callable[[Any, Any], Any]  # from two columns to which entries differ


def compare_tables(
    actual: Any, expected: Any, differences: Differences, what: str, *, ordered: bool
) -> None:
    __tracebackhide__ = True
    import pandas as pd

    given = _as_table(actual, expected, what)
    right = expected
    if isinstance(given, pd.Series) or isinstance(right, pd.Series):
        # One column is the same answer as a Series, whatever it is called.
        if any(isinstance(one, pd.DataFrame) and one.shape[1] != 1 for one in (given, right)):
            needed = (
                "one column"
                if isinstance(right, pd.Series)
                else f"a table of {counted(right.shape[1], 'column')}"
            )
            raise wrong_kind(what, actual, needed)
        given = pd.DataFrame(given)
        right = pd.DataFrame(right).set_axis(given.columns, axis=1)

    def failure(message: str, discreet: str, at: tuple[int, int] | None = None) -> Failure:
        return Failure(message, discreet=discreet, actual=actual, table=_excerpt(given, at))

    try:
        noun = "column"
        columns = _order(
            right.columns, given.columns, noun, ordered, _is_numbering(right.columns, given.columns)
        )
        noun = "row"
        may_renumber = _may_renumber(right.index, given.index, expected)
        rows = _order(right.index, given.index, noun, ordered, may_renumber)
    except ValueError as error:
        raise failure(f"{what} {error}.", f"{what} does not have the right {noun}s.") from None

    def wrong_entries(rows: Any) -> Any:
        wrong = np.zeros(given.shape, dtype=bool)
        for column, place in enumerate(columns):
            wrong[:, column] = differences(given.iloc[:, column], right.iloc[rows, place])
        return wrong

    wrong = wrong_entries(rows)
    if wrong.any() and may_renumber and not wrong_entries(np.arange(len(right))).any():
        return
    if wrong.any() and may_renumber and not ordered and _is_only_filtered(right):
        with contextlib.suppress(TypeError):  # a column's values may have no order
            by_content = np.empty(len(right), int)
            by_content[_sorting(given)] = _sorting(right.iloc[:, columns])
            if not wrong_entries(by_content).any():
                return
    if wrong.any():
        row, column = map(int, np.argwhere(wrong)[0])
        got, wanted = given.iat[row, column], right.iat[rows[row], columns[column]]
        digits = next((n for n in (6, 10) if show(got, n) != show(wanted, n)), 17)
        where = f"row {show(given.index[row])}"
        if given.shape[1] > 1:
            where += f", column {show(given.columns[column])}"
        seen = f"{what} differs in {wrong.sum()} of {wrong.size} places. The first is {where}"
        raise failure(
            f"{seen}, where it is {show(got, digits)}; the right value is {show(wanted, digits)}.",
            f"{what} is not right.",
            (row, column),
        )


def _is_only_filtered(table: Any) -> bool:
    """Then the order of its rows is no part of the answer, and a sort may have lost it."""
    has_gaps = list(table.index) != list(range(len(table)))
    return bool(table.shape[1] > 1 and has_gaps and table.index.is_monotonic_increasing)


def _sorting(table: Any) -> Any:
    """The places of its rows, in the order of their values."""
    plain = table.set_axis(range(table.shape[1]), axis=1).reset_index(drop=True)
    return plain.sort_values(list(plain.columns)).index.to_numpy()


def _as_table(actual: Any, expected: Any, what: str) -> Any:
    """A dict has labels of its own. An array will do only where the right answer has none."""
    import pandas as pd

    if isinstance(actual, pd.Series | pd.DataFrame):
        return actual
    is_plain = isinstance(actual, list | tuple | np.ndarray) and all(
        map(_is_unlabelled, expected.axes)
    )
    if isinstance(actual, dict) or is_plain:
        try:
            return pd.Series(actual) if expected.ndim == 1 else pd.DataFrame(actual)
        except (ValueError, TypeError):
            pass
    raise wrong_kind(what, actual, f"a pandas {type(expected).__name__}")


def _order(right: Any, given: Any, noun: str, ordered: bool, may_renumber: bool) -> Any:
    """Each given label's place among the right ones. A ValueError says what differs."""
    if len(right) != len(given):
        missing = right.difference(given, sort=False) if right.nlevels == given.nlevels else []
        lacks = (
            f", and lacks {show(missing[0])}" if len(missing) and not _is_unlabelled(right) else ""
        )
        raise ValueError(f"has {counted(len(given), noun)} where {len(right)} are needed{lacks}")
    if right.equals(given):
        return np.arange(len(right))
    places = {label: place for place, label in enumerate(_numbered(right))}
    found = [places.get(label) for label in _numbered(given)]
    if (None in found or ordered) and may_renumber:
        return np.arange(len(right))
    if None in found:
        raise ValueError(f"has a {noun} {show(given[found.index(None)])}, which does not belong")
    if ordered and found != sorted(found):  # type: ignore[type-var]
        raise ValueError(f"has its {noun}s in the wrong order")
    return np.array(found, dtype=int)


def _numbered(labels: Any) -> list[tuple[Any, int]]:
    """With a count, so that a label that is repeated is matched turn by turn."""
    seen: Counter[Any] = Counter()
    numbered = []
    for label in labels:
        key = _rounded(label)
        seen[key] += 1
        numbered.append((key, seen[key]))
    return numbered


def _rounded(label: Any) -> Any:
    """So that 0.1 * 3 is 0.3."""
    if isinstance(label, tuple):
        return tuple(map(_rounded, label))
    if isinstance(label, float) and not label.is_integer():
        return None if np.isnan(label) else float(f"{label:.12g}")
    return label


def _may_renumber(right: Any, given: Any, expected: Any) -> bool:
    """Whether the rows' labels are only what a sort or a filter has left, and so say nothing.

    Those of a distribution are its values, and `reset_index` would make it another one.
    """
    if not _is_numbering(right, given):
        return False
    name = (
        expected.name
        if expected.ndim == 1
        else expected.columns[0]
        if expected.shape[1] == 1
        else ""
    )
    if name in ("count", "proportion"):  # as `value_counts` names them
        return False
    fresh, other = (right, given) if _is_unlabelled(right) else (given, right)
    is_column = name not in (None, 0)
    is_scattered = bool((np.diff(other) != 1).any())
    return type(fresh).__name__ == "RangeIndex" and (is_column or is_scattered)


def _is_unlabelled(labels: Any) -> bool:
    is_count = labels.dtype.kind in "iu" and bool((labels == np.arange(len(labels))).all())
    return is_count and labels.name is None


def _is_numbering(right: Any, given: Any) -> bool:
    are_numbers = all(one.dtype.kind in "iu" and one.name is None for one in (right, given))
    return are_numbers and (_is_unlabelled(right) or _is_unlabelled(given))


def _excerpt(table: Any, at: tuple[int, int] | None) -> Excerpt:
    row, column = at or (0, 0)
    top = max(0, min(row - ROWS_SHOWN // 2, len(table) - ROWS_SHOWN))
    left = max(0, column + 1 - COLUMNS_SHOWN)
    part = table.iloc[top : top + ROWS_SHOWN, left : left + COLUMNS_SHOWN]
    rows = [tuple(map(_cell, values)) for values in part.itertuples(name=None)]
    header = ("", *map(_cell, part.columns))
    return Excerpt(header, tuple(rows), at and (row - top, column - left + 1))


def _cell(value: Any) -> str:
    return (value if isinstance(value, str) else show(value))[:24].replace("\n", " ")
