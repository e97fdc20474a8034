"""An overrides file means the same however it was saved, and a slip in it names its row."""

import pytest
from records import policy

from grader.errors import GraderError
from grader.gradebook.overrides import read_overrides
from grader.gradebook.records import Score


def overrides_from(tmp_path, content):
    (path := tmp_path / "overrides.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    students = {"007": {"007"}, "ada": {"ada"}, "ada@example.edu": {"ada"}}
    return [
        (one.student, one.ruling, one.comment) for one in read_overrides(path, students, policy())
    ]


CLEAN = "student,exercise,score,extension,comment\n007,threshold,7.5,,Café\nada,,,2027-01-20,\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("7.5", "7,5"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("comment", "comment,Remarks"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.upper().replace("CAFÉ", "Café"),
        "Marks for homework 1\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        CLEAN.replace("2027-01-20", "20.1.2027"),
        CLEAN.replace("2027-01-20", "1/20/2027"),
        CLEAN.replace("2027-01-20", "20 Jan 2027").replace("ada", "Ada@Example.edu"),
    ],
)
def test_overrides_as_spreadsheets_save_them(tmp_path, saved):
    clean = overrides_from(tmp_path, CLEAN)
    assert clean[0] == ("007", Score(7.5, "threshold"), "Café")
    assert overrides_from(tmp_path, saved) == clean


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("adda,threshold,,1,", "row 3: there is no student 'adda'. Did you mean 'ada'?"),
        ("7,threshold,,1,", "dropped the zeros of '007'"),
        (
            "ada,treshold,,1,",
            "row 3: there is no exercise 'treshold' in these results. Did you mean",
        ),
        ("ada,threshold,test_c,1,", "there is no check 'test_c'"),
        ("ada,,test_a,1,", "needs its exercise"),
        ("ada,threshold,,nan,", "is not a number"),
        ("ada,threshold,,,", "neither a score nor an extension"),
        ("ada,,,,01/02/2027", "could be 2027-01-02 or 2027-02-01"),
    ],
)
def test_a_mistyped_override_names_its_row(tmp_path, row, said):
    with pytest.raises(GraderError) as error:
        overrides_from(
            tmp_path, f"student,exercise,check,score,extension\n007,threshold,,1,\n{row}\n"
        )
    assert said in str(error.value)


def test_a_mistyped_column_cannot_turn_marks_into_totals(tmp_path):
    for column in ("exercize", "task"):
        with pytest.raises(GraderError, match=column):
            overrides_from(tmp_path, f"student,{column},score\nada,threshold,1\n")
