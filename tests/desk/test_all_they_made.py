"""What a student's code shows, and the pictures and PDFs that they hand in."""

import io
import json

import nbformat
import pytest
from marking import CHECKS, QUESTION, Marking, essay, press, sit_down
from masters import code, prose, tagged
from PIL import Image
from support import grader, write

from grader.digest import unextended
from grader.gradebook import database
from grader.gradebook.grade import grade
from grader.judge.marks.pages import MAX_PAGES
from grader.submissions import collect

pytestmark = pytest.mark.slow

ASKS_FOR_A_FILE = '[exercises.essay]\nscanned = ["why"]\n'
UNANSWERED = essay("")


def scan(colour="red", kind="PDF", pages=1, size=(300, 400), **options):
    file, page = io.BytesIO(), Image.new("RGB", size, colour)
    more = {"save_all": True, "append_images": [page] * (pages - 1)} if pages > 1 else {}
    page.save(file, kind, **more, **options)
    return file.getvalue()


def exercise_of(marking, place):
    with database.opened(marking.out / "gradebook.sqlite") as book:
        return grade(book.history(book.people()[place]), book.policy()).exercises[0]


def give(marking, place, points):
    desk, ask = marking.client()
    digest = exercise_of(marking, place).checks[0].exhibit.digest
    group = desk.register.question(("essay", "test_why")).group(digest)
    assert ask(QUESTION + digest, {"seen": group.version, "points": str(points)}).status_code == 200


def test_the_marker_sees_output_tables_pictures_and_pdfs(tmp_path, page):
    def notebook(*cells):
        own = [
            code("def double(x):\n    return 2 * x"),
            *(tagged(one, "question:why") for one in cells),
        ]
        return nbformat.writes(nbformat.v4.new_notebook(cells=own))

    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["pandas"]\n')
    (marking.course / "exercises/one/essay.py").unlink()
    write(marking.course, {"exercises/one/essay.ipynb": notebook(code("..."))})
    shows = "import pandas as pd\nprint('<b>mean', 6 * 7)\ntable = pd.DataFrame({'cm': [1.5, 2.25]})\ndisplay(table.T)\ntable"
    work = notebook(
        code(shows),
        code("table.loc[0, 'cm'] = 9\n2 ** 10"),
        prose("![](my%20working.png) ![](gone.png)"),
    )
    files = {"essay.ipynb": work, "my working.png": scan(kind="PNG"), "notes.pdf": scan(pages=2)}
    marking.out = tmp_path / "notebooks"
    marking.hand_in(ada=files)
    with marking.served() as desk:
        sit_down(page, desk.address + QUESTION)
        assert page.locator(".printed").all_inner_texts() == [
            "It printed\n<b>mean 42",
            "It printed\n1024",
        ]
        assert [one.split() for one in page.locator("#answer table").all_inner_texts()] == [
            ["0", "1", "cm", "1.5", "2.25"],
            ["cm", "0", "1.5", "1", "2.25"],
        ]
        assert "gone.png is not among the files" in page.inner_text("#answer")
        assert page.locator("#answer img:visible").count() == 1
        page.click("text=Also handed in")
        assert page.evaluate(
            "[...document.querySelectorAll('#answer img')].map(one => one.naturalHeight)"
        ) == [400, 1600, 1600]
        press(page, "f")
    assert "JFIF" not in marking.feedback("ada") and exercise_of(marking, 0).score == 5


def test_a_file_is_part_of_the_answer(tmp_path):
    marking, words = Marking(tmp_path), essay("See my working.")
    red, blue = scan(kind="PNG"), scan("blue", "PNG")
    marking.hand_in(
        ada={"essay.py": words, "a.png": red},
        bo={"essay.py": words, "a.png": blue},
        di={"essay.py": UNANSWERED, "IMG_1.png": red},
    )
    give(marking, 0, 1)
    assert [exercise_of(marking, place).in_review for place in range(4)] == [
        False,
        True,
        True,
        True,
    ]
    marking.hand_in(ada={"essay.py": words, "a.png": blue})
    assert exercise_of(marking, 0).in_review


def test_a_mark_stays_when_the_same_attempt_prints_something_else(tmp_path):
    marking = Marking(tmp_path)
    marking.hand_in(
        cy="import time\nprint(time.time_ns())\ndef double(x):\n    return 2 * x\n\nwhy = 7\n"
    )
    give(marking, 2, 3)
    before = exercise_of(marking, 2).checks[0].exhibit.digest
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": CHECKS + "# Reworded"})
    marking.hand_in(di=UNANSWERED)
    after = exercise_of(marking, 2)
    assert after.checks[0].exhibit.digest != before and after.score == 4


def test_a_question_that_asks_for_a_file(tmp_path):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    marking.out = tmp_path / "files"
    sideways = Image.Exif()
    sideways[0x0112] = 6
    marking.hand_in(
        ada={"Why 1.pdf": scan()},
        bo={"essay.py": UNANSWERED, "IMG_2041.JPG": scan(kind="JPEG", exif=sideways)},
        cy={"essay.py": UNANSWERED, "why.docx": b"PK"},
        di=UNANSWERED,
    )
    assert marking.totals == ["review", "review", "review", 1]
    [[photograph]] = exercise_of(marking, 1).scans.values()
    assert Image.open(io.BytesIO(photograph.picture)).size == (400, 300)
    assert "cannot be shown" in marking.feedback("cy")
    give(marking, 0, 4)
    assert (exercise_of(marking, 0).score, exercise_of(marking, 0).in_review) == (4, False)
    marking.hand_in(ada=UNANSWERED, di={"why.pdf": scan()})
    assert all("handed in apart" in exercise_of(marking, place).review for place in (0, 3))


def test_a_student_hears_of_a_file_that_is_lacking_or_past_a_limit(tmp_path, monkeypatch):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    write(
        marking.course,
        {
            "exercises/one/checks/test_essay.py": "def test_one(student):\n    assert student.double(1) == 2"
        },
    )
    grader("release", "--out", tmp_path / "handout", "--course", marking.course)
    monkeypatch.chdir(tmp_path / "handout")
    monkeypatch.setattr(collect, "MAX_SCAN", 100_000)
    folder = write(tmp_path / "handout/exercises/one", {"essay.py": UNANSWERED})
    assert "asks for a PDF or photographs" in grader("check", code=1).output
    for content, told in (
        (scan(pages=MAX_PAGES + 1, size=(9, 9)), "pages in all"),
        (b"%PDF-" + bytes(200_000), "MB"),
        (b"%PDF-1.7 x", "damaged"),
    ):
        write(folder, {"why.pdf": content})
        assert told in " ".join(grader("check", code=1).output.split())
    write(folder, {"why.pdf": scan()})
    grader("check")


def test_an_attempt_that_was_stored_without_its_scans_gains_them(tmp_path, monkeypatch):
    marking = Marking(tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setattr(collect.names, "is_scan", lambda name: False)
        marking.hand_in(cy={"essay.py": essay("See the PDF."), "a.pdf": scan()})
    give(marking, 2, 3)
    download = max(tmp_path.glob("download*"))
    grader(
        "grade",
        download,
        "--out",
        marking.out,
        "--course",
        marking.course,
        "-ehw",
        "-j1",
    )
    result = json.loads((marking.out / "results/cy_40003.json").read_bytes())
    assert result["score"] == 4 and list(result["exercises"][0]["scans"]) == ["a.pdf"]
    with database.opened(marking.out / "gradebook.sqlite") as book:
        _, last = book.attempts(book.people()[2])
    assert last.upload != unextended(last.upload)
