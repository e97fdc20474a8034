"""Tables, numbers and dates mean the same however a spreadsheet saved them."""

from datetime import datetime, timedelta, timezone

import pytest

from grader.errors import GraderError
from grader.spreadsheet import parse_number, parse_time, read_table

CLEAN = 'student id,name,mark\n007,"Exämple, Ada",7.5\n012,Bo Sample,\n'
RECORDS = [
    {"student id": "007", "name": "Exämple, Ada", "mark": "7.5"},
    {"student id": "012", "name": "Bo Sample", "mark": ""},
]
SEMICOLONS = "student id;name;mark\n007;Exämple, Ada;7.5\n012;Bo Sample;\n"


@pytest.fixture
def read(tmp_path):
    def records(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(path, lambda row: "student id" in row).records())

    return records


@pytest.mark.parametrize(
    "content",
    [
        *(
            CLEAN.encode(encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
        ),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n,,\n")),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "sep=;\n" + SEMICOLONS,
        "Marks, week 1;;\n\n" + SEMICOLONS,
        CLEAN.replace("student id,name", " Student_ID , NAME"),
        CLEAN.replace("007,", '="007", ').replace("012", "'012"),
        CLEAN.removesuffix(",\n"),
    ],
)
def test_a_saved_table_gives_the_clean_records(read, content):
    assert [record for _, record in read(content)] == RECORDS


def test_line_numbers_are_the_files_own(read):
    assert [line for line, _ in read('Title\nstudent id,note\n\n1,"a\nb"\n2,c\n')] == [4, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04", "save it as CSV"),
        (bytes(range(256)), "save it as CSV"),
        ("", "it is empty"),
        ("who,mark\n1,2", "starts with 'who,mark'"),
        ("student id,mark\n1,7,5", "line 2: there are more cells"),
        ('student id,note\n1,"open\n2,b\n', 'line 2: a " is never closed'),
        ("student id,mark,Mark\n1,2,3", "two columns called 'mark'"),
    ],
)
def test_a_bad_table_names_the_cause(read, content, message):
    with pytest.raises(GraderError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            ("7.5", 7.5),
            (" 7,5 ", 7.5),
            ("0,125", 0.125),
            ("1.125", 1.125),
            ("−2", -2),
            (",5", 0.5),
        ],
        *[("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1\xa0234,5", 1234.5), ("1E+01", 10)],
    ],
)
def test_numbers(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "7 5", "50%", "1,2,3", "1,234"])
def test_a_bad_or_ambiguous_number_is_named(text):
    with pytest.raises(ValueError, match=f"{text!r} (is not a number|could be 1234 or 1.234)"):
        parse_number(text)


@pytest.mark.parametrize(
    "text",
    ["2027-02-01", "2027/2/1", "20270201", "1.2.2027", "1 Feb 2027", "Feb 1, 2027", "1-Feb-27"],
)
def test_a_date_alone_means_the_end_of_that_day(text):
    assert parse_time(text) == datetime(2027, 2, 1, 23, 59, 59, 999_999)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        *[("2027-01-15T21:05", None), ("15/01/2027 21:05", None), ("1/15/27 9:05 PM", None)],
        *[("Friday, 15 January 2027, 9:05 PM", None), ("2027-01-15 21:05:00.000000000 Z", 0)],
        *[("2027-01-15 21:05 -08:00", -8), ("2027-01-15 21:05 UTC+2", 2)],
    ],
)
def test_times(text, hours):
    zone = None if hours is None else timezone(timedelta(hours=hours))
    assert parse_time(text) == datetime(2027, 1, 15, 21, 5, tzinfo=zone)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2027", "could be 2027-01-02 or 2027-02-01"),
        ("15 January", "lacks a day, a month or a year"),
        ("January 2027", "lacks a day, a month or a year"),
        *((text, "not a date") for text in ["", "soon", "2027-02-30", "2027-01-15 9:00 CST"]),
        ("46402", "Write it like"),
    ],
)
def test_a_bad_or_ambiguous_date_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse_time(text)
