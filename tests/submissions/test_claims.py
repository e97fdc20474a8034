"""A file that is no answer must neither pass for one nor go unnoticed."""

import pytest
from support import write

from grader.submissions.claims import Stubs, is_unstarted
from grader.submissions.magics import as_python
from grader.submissions.matching import read_submission
from grader.submissions.submission import File
from grader.submissions.work_digest import work_digest

STUB = "".join(
    f"def {name}(x):\n    raise NotImplementedError\n" for name in ("mean", "var", "med")
)


def test_one_shared_name_claims_no_exercise(tmp_path):
    folder = write(tmp_path, {"util.py": "def mean(x):\n    return 3\n"})
    submission = read_submission(folder, Stubs({"stats": STUB}))
    assert "stats.py" not in submission.files and submission.elsewhere["stats"] == ("util.py",)


def test_a_changed_student_file_that_comes_alone_is_noticed(tmp_path):
    given = write(tmp_path / "course", {"helpers.py": "total = ..."}) / "helpers.py"
    starting = {"stats": {"helpers.py": given.read_bytes()}}
    stubs = Stubs({"stats": STUB}, given={"helpers.py": given}, student_files=starting)
    folder = write(tmp_path / "work", {"helpers.py": "total = sum"})
    assert read_submission(folder, stubs).unplaced == ("helpers.py",)


@pytest.mark.parametrize("name", ["fit.py", "fit_ada.py"])
@pytest.mark.parametrize(
    "work",
    [
        "slope, level = 2, 1",
        "with open('d.csv') as file:\n    slope = 2\n    level = 1",
        "try:\n    slope = level = 2\nexcept ValueError:\n    pass",
    ],
)
def test_an_answer_below_the_stubs_blanks_is_work_however_it_is_set(tmp_path, name, work):
    stubs = Stubs({"fit": "slope = ...\nlevel = ...\n"})
    folder = write(tmp_path, {name: f"slope = ...\nlevel = ...\n{work}\n"})
    assert work_digest("fit", stubs, read_submission(folder, stubs))


@pytest.mark.parametrize("blank", ["lo, hi = ..., ...", "# Set lo here."])
def test_a_value_is_work_though_the_function_beside_it_is_blank(tmp_path, blank):
    stubs = Stubs({"quiz": f"{blank}\n{STUB}"})
    folder = write(tmp_path, {"quiz.py": f"lo, hi = 1, 2\n{STUB}"})
    assert work_digest("quiz", stubs, read_submission(folder, stubs))


@pytest.mark.parametrize(
    ("blank", "written"),
    [("def f(x):\n    raise NotImplementedError", "def f(x):\n    return x"), ("", "It resists")],
)
def test_work_between_two_written_answers_is_no_docstring(blank, written):
    def text(middle, title="Essay"):
        return f'"""{title}"""\nwhy = r"""\n"""\n{middle}\nmore = r"""\n"""\n'

    assert is_unstarted(File(text(blank, "Reworded").encode(), ""), text(blank))
    assert not is_unstarted(File(text(written).encode(), ""), text(blank))


def test_a_question_in_a_code_cell_keeps_its_words():
    assert "Why not take as many?" in as_python("Why not take as many?")[0]
