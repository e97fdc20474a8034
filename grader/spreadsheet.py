"""Tables, numbers and dates as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.errors import GraderError
from grader.text import Text, decode

MAX_TABLE = 100_000_000
MAX_TITLE_ROWS = 50

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; binary .xls
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")


class Row(Struct, frozen=True):
    line: int
    cells: list[str]  # trimmed
    raw: str  # as it stands in the file, with its line end


class Table(Struct, frozen=True):
    path: Path
    source: Text
    delimiter: str
    top: Row  # the header's row
    header: list[str]  # its cells, normalised
    rows: list[Row]  # those under the header that are not blank, each as wide as it

    @property
    def titles(self) -> list[str]:
        return self.top.cells

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for name in filter(None, self.header):
            if self.header.count(name) > 1:
                raise GraderError(f"{self.path} has two columns called {name!r}. Remove one.")
        for row in self.rows:
            pairs = zip(self.header, row.cells, strict=True)
            yield row.line, {name: cell for name, cell in pairs if name}


def normalise(cell: str) -> str:
    return " ".join(cell.replace("_", " ").casefold().split())


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str = "") -> Table:
    """The table under the first row that `is_header` accepts. `expected` describes that row."""
    source = _read(path)
    headers = []
    for delimiter in ",;\t|":
        for row in islice(_rows(source.text, delimiter), MAX_TITLE_ROWS):
            if is_header([normalise(cell) for cell in row.cells]):
                headers.append((row, delimiter))
                break
    if not headers:
        first = source.text.strip().partition("\n")[0].strip()[:80]
        found = f"it starts with {first!r}" if first else "it is empty"
        remedy = expected or "Check that it is the right file, and that its columns are named."
        raise GraderError(f"{path} lacks the header row that is needed: {found}. {remedy}")
    top, delimiter = max(headers, key=lambda found: len(found[0].cells))
    header, rows = [normalise(cell) for cell in top.cells], []
    for row in _rows(source.text, delimiter):
        if row.line <= top.line or row.cells == top.cells:
            continue
        if "\n" in row.raw.rstrip() and row.raw.count('"') % 2:
            raise GraderError(f'{path}, line {row.line}: a " is never closed. Close or remove it.')
        if any(row.cells[len(header) :]):
            raise GraderError(
                f"{path}, line {row.line}: there are more cells than the header's {len(header)}. "
                f'Put quotes (") around a cell that holds {delimiter!r}.'
            )
        rows.append(Row(row.line, (row.cells + [""] * len(header))[: len(header)], row.raw))
    return Table(path, source, delimiter, top, header, rows)


def _read(path: Path) -> Text:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE + 1)
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data.startswith(_WORKBOOKS):
        raise GraderError(f"{path} is a workbook or a zip. Open it and save it as CSV.")
    if len(data) > MAX_TABLE:
        raise GraderError(
            f"{path} is over {MAX_TABLE // 10**6} MB. Check that it is the right file."
        )
    source = decode(data)
    if "\0" in source.text:
        raise GraderError(f"{path} is not plain text. Open it and save it as CSV (UTF-8).")
    return source


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    csv.field_size_limit(MAX_TABLE)  # Moodle puts whole essays in a cell
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for cells in reader:
        trimmed = [_trim(cell) for cell in cells]
        if any(trimmed):
            yield Row(start + 1, trimmed, "".join(lines[start : reader.line_num]))
        start = reader.line_num


def _trim(cell: str) -> str:
    """Also takes off the `="007"` or `'007` with which a spreadsheet keeps leading zeros."""
    cell = cell.strip() if cell.isascii() else cell.translate(_INVISIBLE).strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell.startswith("'") and cell[1:].isdecimal() else cell


def parse_number(text: str) -> float:
    """A finite number with either decimal mark. Raises ValueError, naming the cause."""
    plain = " ".join(text.replace("−", "-").replace("’", "'").split())
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ValueError(f"{text!r} could be {whole} or {decimal}. Write one of those.")
    grouped = _GROUPED.fullmatch(plain)
    if grouped and not re.fullmatch(r"[+-]?\d+\.\d+", plain):
        plain = plain.replace(grouped[1], "")
    plain = plain.replace(",", ".")
    is_number = re.fullmatch(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", plain)
    if not is_number or not math.isfinite(float(plain)):
        raise ValueError(f"{text!r} is not a number. Write it like 7.5.")
    return float(plain)


def parse_time(text: str) -> datetime:
    """A date alone means the end of that day. Raises ValueError, naming the cause."""
    from dateutil import parser

    def read(day_first: bool, default: datetime) -> datetime:
        return parser.parse(plain, default=default, dayfirst=day_first, tzinfos=_zone)

    # dateutil reads "UTC+2" as POSIX does, two hours behind; people mean two hours ahead.
    plain = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", "", " ".join(text.split()))
    year_first = bool(re.match(r"\D*\d{4}", plain))
    dotted = bool(re.match(r"\d\d?\. ?\d\d?\.", plain))  # day first wherever it is in use
    try:
        time = read(dotted, datetime(2000, 1, 1))
        other_default = read(dotted, datetime(2004, 3, 3, 1))
        other_order = time if year_first or dotted else read(True, datetime(2000, 1, 1))
    except (ValueError, ArithmeticError):
        raise ValueError(
            f"{text!r} is not a date that can be read. Write it like 2027-01-31 23:59, "
            "with any time zone as +01:00."
        ) from None
    if time.date() != other_default.date() or time.year < 1970:
        raise ValueError(f"{text!r} lacks a day, a month or a year. Write it like 2027-01-31.")
    if time != other_order:
        raise ValueError(
            f"{text!r} could be {time:%Y-%m-%d} or {other_order:%Y-%m-%d}. Write one of those."
        )
    if time.hour != other_default.hour:
        return time.replace(hour=23, minute=59, second=59, microsecond=999_999)
    return time


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """An abbreviation such as CST stands for several zones, so only an offset will do."""
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
