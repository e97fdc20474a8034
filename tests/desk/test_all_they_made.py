"""What a student's code shows, and the pictures and PDFs that they hand in."""

import base64
import io
import json
import re

import nbformat
import pytest
from marking import CHECKS, QUESTION, STUB, Marking, essay, press, sit_down
from masters import code, prose, tagged
from msgspec.structs import replace
from PIL import Image
from support import grader, write

from grader.digest import unextended
from grader.gradebook import database
from grader.gradebook.grade import grade
from grader.judge.marks.pages import MAX_PAGES
from grader.lms import download
from grader.reports.maths import untrusted_markdown
from grader.submissions import collect
from grader.submissions.notebook import from_json
from grader.worker.pages import pages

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
    assert (exercise_of(marking, 0).score, exercise_of(marking, 0).in_review) == (5, False)
    apart = exercise_of(marking, 3)
    assert apart.checks[0].awaits_marker and apart.score == 1
    assert list(apart.scans) == ["from attempt 2/why.pdf"]


def test_a_mark_stays_when_the_code_is_handed_in_again_without_its_picture(tmp_path):
    marking = Marking(tmp_path)
    marking.hand_in(di={"essay.py": UNANSWERED, "words.jpg": scan(kind="JPEG")})
    give(marking, 3, 4)
    marking.hand_in(di=essay("", "x + x + 0"), cy={"words.jpg": scan(kind="JPEG")})
    assert (exercise_of(marking, 3).score, exercise_of(marking, 3).in_review) == (5, False)
    assert list(exercise_of(marking, 2).scans) == ["from attempt 2/words.jpg"]


def test_any_file_that_may_answer_a_question_reaches_its_marker(tmp_path):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    settings = marking.course / "exercises/course.toml"
    settings.write_text(settings.read_text().replace('"why"', '"why", "how"'))
    second = (
        CHECKS
        + '\n@pytest.mark.question("how")\n@pytest.mark.manual\ndef test_how():\n    """How."""\n'
    )
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": second})
    marking.out = tmp_path / "files"
    files = {"ada": "why.svg", "bo": "why.ipynb", "cy": "why.txt", "di": "how and the rest.pdf"}
    marking.hand_in(**{who: {"essay.py": UNANSWERED, name: who} for who, name in files.items()})
    answers = [exercise_of(marking, place).checks[0] for place in range(4)]
    assert len({one.exhibit.digest for one in answers if one.status == "review"}) == 4


def test_a_comment_bare_latex_and_a_text_file_reach_the_marker(tmp_path):
    marking = Marking(tmp_path)
    marking.out = tmp_path / "more"
    marking.hand_in(
        ada=essay("median").rstrip() + "  # it minimises the loss\n",
        bo=essay("x").replace("'x'", r"'\theta \neq \tau'"),
        cy={"essay.py": UNANSWERED, "why.txt": "Because."},
        di={"essay.py": UNANSWERED, "LICENSE.md": "Mine."},
    )
    ada, bo, cy, di = (exercise_of(marking, place).checks[0] for place in range(4))
    assert "it minimises" in ada.exhibit.pieces[-1].text
    assert bo.exhibit.pieces[0].text == r"\theta \neq \tau"
    assert (cy.exhibit.pieces[0].label, di.status) == ("why.txt", "missing")


def test_pages_that_come_apart_are_all_shown_and_marked_again(tmp_path):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    marking.out = tmp_path / "files"
    one, two, three = (scan(colour, "JPEG") for colour in ("red", "blue", "green"))
    marking.hand_in(ada={"essay.py": UNANSWERED, "why-1.jpg": one})
    marking.hand_in(ada={"essay.py": UNANSWERED, "why-2.jpg": two})
    give(marking, 0, 2)
    assert len(exercise_of(marking, 0).scans) == 2 and not exercise_of(marking, 0).in_review
    marking.hand_in(ada={"why-3.jpg": three})
    assert len(exercise_of(marking, 0).scans) == 3 and exercise_of(marking, 0).in_review


def test_a_long_page_and_a_deep_grey_can_be_read():
    [scroll] = pages(scan(size=(600, 6000)), 1)
    assert Image.open(io.BytesIO(scroll)).width > 1000
    file = io.BytesIO()
    Image.new("I;16", (9, 9), 100 * 256).save(file, "PNG")
    assert Image.open(io.BytesIO(pages(file.getvalue(), 1)[0])).getpixel((4, 4)) == (100,) * 3


def test_what_is_pasted_or_cleared_is_shown_and_tells_answers_apart(tmp_path):
    def notebook(cell):
        cells = [code("def double(x):\n    return 2 * x"), tagged(cell, "question:why")]
        return {"essay.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=cells))}

    def pasted(colour, kind, words):
        address = base64.b64encode(scan(colour, kind, size=(200, 200))).decode()
        return notebook(prose(f"![](data:image/png;base64,{address})\n\n{words}"))

    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["matplotlib"]\n')
    (marking.course / "exercises/one/essay.py").unlink()
    write(marking.course, {"exercises/one/essay.ipynb": notebook(prose("Here."))["essay.ipynb"]})
    marking.out = tmp_path / "notebooks"
    marking.hand_in(
        ada=pasted("red", "BMP", "It is biased."),
        bo=pasted("red", "BMP", "It is unbiased."),
        cy=pasted("blue", "WEBP", "It is biased."),
        di=notebook(code("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.clf()")),
    )
    exhibits = [exercise_of(marking, place).checks[0].exhibit for place in range(4)]
    assert len({one.digest for one in exhibits}) == 4
    assert [sum(bool(piece.picture) for piece in one.pieces) for one in exhibits] == [1] * 4
    assert exhibits[0].pieces[0].text.endswith("It is biased.")


def test_each_plot_is_shown_as_it_stood_and_so_is_an_afterthought(tmp_path):
    end = prose("Hand it in.")

    def notebook(above, *own, below=()):
        cells = [code(f"import matplotlib.pyplot as plt\n{above}")]
        cells += [*(tagged(code(one), "question:why") for one in own), end, *below]
        return {"essay.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=cells))}

    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["matplotlib"]\n')
    (marking.course / "exercises/one/essay.py").unlink()
    write(marking.course, {"exercises/one/essay.ipynb": notebook("", "...")["essay.ipynb"]})
    marking.out = tmp_path / "notebooks"
    drawn = "fig, ax = plt.subplots()\nax.plot([1, 20])"
    marking.hand_in(
        ada=notebook("", f"{drawn}\nfig", "ax.set_yscale('log')\nfig"),
        bo=notebook(drawn, "fig"),
        cy=notebook("", f"{drawn}\nplt.show()\nfig.clf()", below=[code("plt.plot([3, 1])")]),
        di=notebook("", "x = [[1]]\ndisplay(x)\nx[0][0] = 2", below=[prose("Continued.")]),
    )
    pieces = [exercise_of(marking, place).checks[0].exhibit.pieces for place in range(4)]
    assert [sum(bool(piece.picture) for piece in own) for own in pieces] == [2, 1, 2, 0]
    assert (pieces[3][0].text, pieces[3][-1].text) == ("[[1]]", "Continued.")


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
        earlier.setattr(download, "collect", lambda all: replace(collect.collect(all), scans=()))
        marking.hand_in(cy={"essay.py": essay("See the PDF."), "a.pdf": scan()})
    give(marking, 2, 3)
    latest = max(tmp_path.glob("download*"))
    grader(
        "grade",
        latest,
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


def test_a_file_that_is_named_for_one_question_may_answer_a_typed_one_too(tmp_path):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    settings = marking.course / "exercises/course.toml"
    settings.write_text(settings.read_text().replace('"why"', '"proof"'))
    proof = '\n@pytest.mark.question("proof")\n@pytest.mark.manual\ndef test_proof():\n    """Prove."""\n'
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": CHECKS + proof})
    marking.out = tmp_path / "files"
    pointer = essay("See page 2.")
    marking.hand_in(
        ada={"essay.py": pointer, "proof.pdf": scan()},
        bo={"essay.py": pointer, "proof.pdf": scan("blue")},
        cy={"essay.py": UNANSWERED, "proof.pdf": scan()},
    )
    exhibits = [exercise_of(marking, place).checks[0].exhibit for place in range(3)]
    assert len({one.digest for one in exhibits}) == 3
    assert all(one.pieces[-1].label == "proof.pdf" for one in exhibits)


def test_a_mark_stays_when_the_same_attempt_plots_something_else(tmp_path):
    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["matplotlib"]\n')
    timing = "import time, matplotlib.pyplot as plt\nwhy = plt.title(time.time_ns())\n"
    marking.hand_in(cy=f"def double(x):\n    return 2 * x\n\n{timing}")
    give(marking, 2, 3)
    before = exercise_of(marking, 2).checks[0].exhibit.digest
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": CHECKS + "# Reworded"})
    marking.hand_in(di=UNANSWERED)
    after = exercise_of(marking, 2)
    assert unextended(after.checks[0].exhibit.digest) != unextended(before) and after.score == 4


@pytest.mark.parametrize("name", ["working.xlsx", "working.html", "working.csv"])
def test_answers_that_point_to_different_files_are_marked_apart(tmp_path, name):
    marking = Marking(tmp_path)
    marking.hand_in(
        **{who: {"essay.py": essay(f"See {name}."), name: who} for who in ("ada", "bo")}
    )
    ada, bo = (exercise_of(marking, place).checks[0].exhibit for place in range(2))
    assert ada.digest != bo.digest
    assert ada.pieces[-1].label == name


def test_white_ink_on_nothing_can_be_read():
    drawn, file = Image.new("RGBA", (60, 60)), io.BytesIO()
    drawn.paste("white", (20, 20, 40, 40))
    drawn.save(file, "PNG")
    darkest, lightest = (
        Image.open(io.BytesIO(pages(file.getvalue(), 1)[0])).convert("L").getextrema()
    )
    assert lightest - darkest > 100


def test_an_answer_that_is_out_of_place_goes_to_a_marker(tmp_path):
    marking = Marking(tmp_path)
    marking.hand_in(
        ada=UNANSWERED + 'Why = "It is added to itself."',
        bo="# why: it is added to itself\n" + UNANSWERED,
        cy={"essay.py": UNANSWERED, "my answers.md": "It is added to itself."},
        di={"essay.py": UNANSWERED, "sums.xlsx": "a table"},
    )
    checks = [exercise_of(marking, place).checks[0] for place in range(4)]
    assert [check.status for check in checks] == ["review"] * 4
    assert all("added to itself" in str(check.exhibit.pieces) for check in checks[:2])


@pytest.mark.parametrize(
    "drawing",
    [
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.cla()\nwhy = 1",
        "from matplotlib.figure import Figure\ndef why():\n    figure = Figure()\n"
        "    figure.subplots().plot([1, 2])\n    return figure",
        "from PIL import Image\ndef why():\n    return Image.new('RGB', (9, 9), 'red')",
    ],
)
def test_a_picture_that_pyplot_does_not_hold_is_shown(tmp_path, drawing):
    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["matplotlib"]\n')
    marking.hand_in(ada=f"def double(x):\n    return 2 * x\n\n{drawing}")
    pieces = exercise_of(marking, 0).checks[0].exhibit.pieces
    pictures = [Image.open(io.BytesIO(one.picture)).convert("RGB") for one in pieces if one.picture]
    assert any(red != blue for one in pictures for _, (red, _, blue) in one.getcolors(10**6))


@pytest.mark.parametrize("name", ["why.docx", "why.md", "why.html"])
def test_a_file_that_cannot_be_shown_can_be_downloaded(tmp_path, page, name):
    marking = Marking(tmp_path)
    marking.hand_in(cy={"essay.py": essay(f"See {name}."), name: "<script>mine</script>"})
    digest = exercise_of(marking, 2).checks[0].exhibit.digest
    with marking.served() as desk, page.expect_download() as download:
        sit_down(page, desk.address + QUESTION + digest).click("text=Download it")
        assert download.value.path().read_text() == "<script>mine</script>"
    assert download.value.suggested_filename == name


def test_a_write_up_beside_a_blank_answer_reaches_the_marker(tmp_path):
    marking = Marking(tmp_path)
    marking.hand_in(di={"essay.py": UNANSWERED, "writeup.md": "It is added to itself."})
    assert exercise_of(marking, 3).checks[0].exhibit.pieces[0].label == "writeup.md"


def test_a_mark_stays_when_a_comment_of_the_stub_is_reworded(tmp_path):
    marking = Marking(tmp_path)
    stub = marking.course / "exercises/one/essay.py"
    stub.write_text(STUB.replace("why =", "# Say why.\nwhy ="))
    marking.hand_in(cy=essay("No idea.").replace("why =", "# Say why.\nwhy ="))
    give(marking, 2, 3)
    stub.write_text(STUB.replace("why =", "# Explain it.\nwhy ="))
    marking.hand_in(di=UNANSWERED)
    assert marking.totals[2] == 4


def test_a_new_answer_is_shown_with_what_the_old_one_was_given(tmp_path, page):
    marking = Marking(tmp_path)
    desk, ask = marking.client()
    group = desk.register.question(("essay", "test_why")).groups[1]
    ask(QUESTION + group.digest, {"seen": group.version, "points": "1", "comment": "Say more."})
    marking.hand_in(cy=essay("Still no idea."))
    with marking.served() as desk:
        sit_down(page, desk.address + QUESTION + exercise_of(marking, 2).checks[0].exhibit.digest)
        assert "+1 further" in page.inner_text(".earlier")
        page.click(".earlier button")
        press(page, "0")
        assert not page.locator(".earlier").count()
    assert marking.comments()[2] == "Say more."


@pytest.mark.parametrize("name", ["writeup.md", "why.txt", "why.html"])
@pytest.mark.parametrize("comes_alone", [False, True])
def test_a_write_up_is_kept_through_later_attempts(tmp_path, name, comes_alone):
    marking = Marking(tmp_path)
    marking.hand_in(di={name: "Twice."} | ({} if comes_alone else {"essay.py": UNANSWERED}))
    give(marking, 3, 4)
    marking.hand_in(di=essay("", "1.0 * 2"))
    assert marking.totals[3] == 5


def test_different_write_ups_are_marked_apart(tmp_path):
    marking = Marking(tmp_path)
    pointer = essay("See attached.")
    marking.hand_in(**{who: {"essay.py": pointer, "writeup.md": who} for who in ("ada", "bo")})
    ada, bo = (exercise_of(marking, place).checks[0].exhibit for place in range(2))
    assert ada.digest != bo.digest and ada.pieces[-1].label == "writeup.md"


@pytest.mark.parametrize("row", ["essay,test_why,0", "essay,,1", ",,1"])
def test_a_mark_that_staff_set_does_not_outlast_a_new_picture(tmp_path, row):
    marking = Marking(tmp_path)
    marking.hand_in(di={"essay.py": UNANSWERED, "why.heic": b"unreadable"})
    write(marking.out, {"overrides.csv": f"student,exercise,check,score\ndi_40004,{row}\n"})
    marking.hand_in(cy=essay("No idea."))
    marking.hand_in(di={"essay.py": UNANSWERED, "why.heic": b"unreadable"})
    assert marking.totals[3] == 1
    marking.hand_in(di={"essay.py": UNANSWERED, "why.jpg": scan(kind="JPEG")})
    assert marking.totals[3] == "review"


def test_a_picture_that_was_replaced_does_not_come_back(tmp_path):
    marking = Marking(tmp_path)
    for colour in ("red", "blue"):
        marking.hand_in(di={"essay.py": UNANSWERED, "why.jpg": scan(colour, "JPEG")})
    give(marking, 3, 4)
    marking.hand_in(di=essay("", "1.0 * 2"))
    assert marking.totals[3] == 5


def test_a_plot_by_a_helper_that_is_imported_late_is_shown(tmp_path):
    marking = Marking(tmp_path, settings='[exercises.essay]\npackages = ["matplotlib"]\n')
    helper = "import matplotlib.pyplot as plt\ndef draw():\n    plt.plot([1, 2])\n    plt.close()\n"
    own = "def double(x):\n    return 2 * x\n\ndef why():\n    import helper\n    helper.draw()\n"
    marking.hand_in(di={"essay.py": own, "helper.py": helper})
    assert exercise_of(marking, 3).checks[0].exhibit.pieces[0].kind == "picture"


def test_numbered_parts_keep_their_numbers():
    shown = untrusted_markdown("1. False\n3. True")
    assert re.findall(r'<li value="(\d)">(\w+)', shown) == [("1", "False"), ("3", "True")]


def test_an_answer_is_marked_again_once_the_course_lets_it_run(tmp_path):
    marking = Marking(tmp_path)
    marking.hand_in(cy="def double(x):\n    return 2 * x\n\nwhy = print(open('x.csv').read())\n")
    give(marking, 2, 0)
    assert not exercise_of(marking, 2).checks[0].awaits_marker
    write(marking.course, {"exercises/one/x.csv": "a table"})
    marking.hand_in(di=UNANSWERED)
    assert exercise_of(marking, 2).checks[0].awaits_marker


def test_pictures_that_change_places_are_marked_again(tmp_path):
    marking, red, blue = Marking(tmp_path), scan("red", "PNG"), scan("blue", "PNG")
    marking.hand_in(cy={"essay.py": essay("![](a.png)"), "a.png": red, "b.png": blue})
    give(marking, 2, 0)
    marking.hand_in(cy={"essay.py": essay("![](a.png)"), "a.png": blue, "b.png": red})
    assert exercise_of(marking, 2).checks[0].awaits_marker


@pytest.mark.parametrize(
    ("text", "total"), [("It doubles.", "review"), ("These are the public checks.", 1)]
)
def test_a_readme_is_a_write_up_unless_it_is_the_handouts(tmp_path, text, total):
    marking = Marking(tmp_path)
    marking.hand_in(di={"essay.py": UNANSWERED, "README.md": text})
    assert marking.totals[3] == total


def test_files_that_are_too_large_to_keep_are_marked_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "MAX_SCAN", 100)
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    files = ({"essay.py": UNANSWERED, "why.tif": letter * 200} for letter in "ab")
    marking.hand_in(**dict(zip(("ada", "bo"), files, strict=True)))
    give(marking, 0, 4)
    assert [exercise_of(marking, place).in_review for place in (0, 1)] == [False, True]


def test_stars_and_a_sets_minus_in_typed_maths_are_kept():
    text = r"at w^* and b^*, so |a|*|b|*|c| = P(A\(B u C)) on S\{x}"
    assert text in untrusted_markdown(text)


@pytest.mark.parametrize("order", [1, -1])
def test_a_picture_that_came_with_other_work_reaches_the_answer_that_names_it(tmp_path, order):
    marking = Marking(tmp_path)
    other = {"exercises/one/more.py": STUB.replace("double", "more").replace("why = ...", "")}
    other["solutions/one/more/reference.py"] = "def more(x):\n    return x"
    other["solutions/one/more/test_more_hidden.py"] = "def test_it(student):\n    student.more(1)"
    other["exercises/course.toml"] = '[assignments.hw]\nexercises = ["essay", "more"]'
    write(marking.course, other)
    beside = {"more.py": "def more(x):\n    return x", "working.png": scan(kind="PNG")}
    for number, files in enumerate([{"essay.py": essay("![](working.png)")}, beside][::order]):
        marking.uploads += 100 * number
        marking.hand_in(ada=files)
    pieces = exercise_of(marking, 0).checks[0].exhibit.pieces
    assert [one.label.rpartition("/")[2] for one in pieces if one.kind == "scan"] == ["working.png"]


def test_two_files_of_one_name_are_both_shown(tmp_path):
    marking = Marking(tmp_path)
    files = {"ada_40001_9500_essay.py": essay("See both.")}
    files |= {f"ada_40001_950{n}_image.png": scan(kind="PNG", size=(n, n)) for n in (1, 2)}
    download = write(tmp_path / "twice", files)
    grader("grade", download, "--out", marking.out, "--course", marking.course, "-ehw", "-j1")
    pieces = exercise_of(marking, 0).checks[0].exhibit.pieces
    assert sorted(piece.label for piece in pieces[1:]) == ["2 image.png", "image.png"]


def test_pasted_pictures_are_in_the_order_of_the_text():
    cell = prose("(a) ![](attachment:9%20f.png) (b) ![](attachment:3c.png)")
    names = ("unused.png", "3c.png", "9 f.png")
    cell.attachments = {
        one: {"image/png": base64.b64encode(one.encode()).decode()} for one in names
    }
    file, _ = from_json(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])), "")
    assert file.sheet[0].pictures == (b"9 f.png", b"3c.png", b"unused.png")


def test_only_the_first_line_of_a_manual_check_is_its_title(tmp_path):
    checks = CHECKS.replace("much?\n\n", "much\n    because MODEL\n\n")
    assert "twice as much" in (said := Marking(tmp_path, checks).feedback("ada"))
    assert "MODEL" not in said


def test_a_comment_outlasts_the_item_that_it_came_with(tmp_path):
    marking = Marking(tmp_path)
    desk, ask = marking.client()
    digest = exercise_of(marking, 0).checks[0].exhibit.digest
    question = desk.register.question(("essay", "test_why"))
    form = {"seen": question.group(digest).version, "comment": "Mind the sign"}
    assert (
        ask(QUESTION + digest, form | {"items": [question.asked.rubric[0].id]}).status_code == 200
    )
    reworded = CHECKS.replace("Names the cause", "Gives the cause")
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": reworded})
    marking.hand_in(cy=essay("Other."))
    assert marking.totals[0] == "review" and "Mind the sign" in marking.feedback("ada")


def test_a_pdf_without_an_ending_reaches_the_marker(tmp_path):
    marking = Marking(tmp_path, settings=ASKS_FOR_A_FILE)
    marking.hand_in(di={"essay.py": UNANSWERED, "Scan 4 Jan": scan()})
    assert list(exercise_of(marking, 3).scans) == ["Scan 4 Jan.pdf"]


def test_a_review_that_a_marking_has_ended_is_no_longer_offered(tmp_path):
    marking = Marking(tmp_path)
    write(marking.out, {"overrides.csv": "student,exercise,check,score\ncy_40003,essay,test_why,2"})
    marking.hand_in(ada=essay("One."))
    marking.hand_in(cy=essay("Another."))
    desk, ask = marking.client()
    assert desk.register.reviews()
    digest = exercise_of(marking, 2).checks[0].exhibit.digest
    seen = desk.register.question(("essay", "test_why")).group(digest).version
    assert ask(QUESTION + digest, {"seen": seen, "points": "3"}).status_code == 200
    ask("")
    assert not desk.register.reviews()
