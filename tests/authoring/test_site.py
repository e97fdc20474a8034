"""A course's site, in a real browser, served from a sub-path."""

import io
import json
import re
import shutil
import subprocess
import zipfile

import pytest
from browsing import PHONE, assert_accessible, assert_fits_a_phone
from sites import checked, downloaded, enter, served
from support import (
    BUILT_IN,
    ROOT,
    copy_course,
    eventually,
    grader,
    mistaken,
    need,
    right,
    right_but,
    totals,
    write,
)

from grader.authoring.site import Assets, site_pages
from grader.course.course import load_course

pytestmark = pytest.mark.slow

in_both_browsers = pytest.mark.parametrize("new_tab", ["chromium", "firefox"], indirect=True)

NAMES = ("threshold", "prevalence", "decomposition", "formulate")
SETTINGS = """
[limits]
seconds = 2
[exercises.prevalence]
packages = ["scipy"]
"""
TYPED = """
[exercises.proofs]
typed = ["cross_term", "total_variance", "mean_bound", "rate_bound"]
[exercises.normal_equations]
typed = ["ridge"]
"""
ON_A_BUSY_MACHINE = """() => {
    const timer = setTimeout;
    window.setTimeout = (action, pause) => timer(action, pause || 1000);
}"""
VALUE = "(field) => field.value"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need(shutil.which("npm"), "Node.js")
    root = tmp_path_factory.mktemp("site")
    course = copy_course(root / "course", NAMES, SETTINGS)
    said = grader("release", "--for", "web", "--out", root / "www/stats", "--course", course).stdout
    return course, root / "www/stats", said


@in_both_browsers
def test_a_proof_is_typed_line_by_line(new_tab, tmp_path):
    need(shutil.which("npm"), "Node.js")
    course = copy_course(tmp_path / "course", ("proofs", "normal_equations"), TYPED)
    grader("release", "--for", "web", "--out", tmp_path / "www/stats", "--course", course)
    page = new_tab()

    def type_lines(answer, *lines):
        page.click(f"[data-answer={answer}] math-field")
        for line in lines:
            for number, part in enumerate(line.split("→")):
                page.keyboard.press("ArrowRight" if number else "Shift")
                page.keyboard.type(part, delay=20)
            page.keyboard.press("Enter")

    with served(tmp_path / "www/stats") as address:
        page.goto(address + "proofs.html")
        tower = "=E[E[Y^2→|X]]-E[E[Y|X]]^2"
        type_lines("total_variance", "=E[Y^2→]-E[Y]^2", tower, "= E[Var(Y | X)] + Var(E[Y | X])")
        page.evaluate(ON_A_BUSY_MACHINE)
        type_lines("rate_bound", "=R/nepsilon^2")
        feedback = checked(page)
        assert "1 of 4 checks pass" in page.inner_text("#status")
        assert "How your maths was read" in feedback and "Line 1 does not follow" in feedback
        page.click("[data-answer=mean_bound] math-field")
        page.keyboard.type("\\alpha", delay=20)
        page.reload()
        page.wait_for_selector("[data-answer=total_variance] li:nth-child(3) math-field")
        assert page.eval_on_selector("[data-answer=mean_bound] math-field", VALUE) == "\\alpha"
        # A command that is not yet ended is mended in place, and Enter still begins a line.
        page.click("[data-answer=mean_bound] math-field")
        for keys in ("End", "Enter", *"\\etta", "Backspace", "Backspace", "a", "Enter", "2"):
            page.keyboard.press(keys, delay=20)
        lines = page.locator("[data-answer=mean_bound] math-field").all()
        assert [line.evaluate(VALUE) for line in lines] == ["\\alpha", "\\eta", "2"]
        assert_accessible(page)
        page.goto(address + "normal_equations.html")
        type_lines("ridge", "(X'X+sqrt(lambda)*sqrt(lambda)*I)^-1→X'y")
        checked(page)
        assert "1 of 8 checks pass" in page.inner_text("#status")
        page.click("[data-answer=ridge] li:last-child math-field")
        page.keyboard.type("+\\alpha", delay=20)
        page.click("#switch")
        page.wait_for_selector("#editor :text('+\\\\alpha')")
        enter(page, 'def ridge(X, y, lam):\n    return r"""(X^TX + lam I)^-1 X^Ty"""\n')
        page.click("#switch")
        page.press("[data-answer=ridge] input", "End")
        page.keyboard.type("/2")
        page.keyboard.press("Enter")
        page.wait_for_selector("[data-answer=ridge] li:nth-child(2) math-field")
        page.click("#switch")
        page.wait_for_selector("#editor :text('(X^TX + lam I)^-1 X^Ty/2')")
        enter(page, "def ridge(X, y, lam):\n    return X.T * y\n")
        page.click("#switch")
        page.wait_for_selector("[data-answer=ridge] :text('written in Python')")


def contents(name, data):
    yield name, data
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for member in archive.namelist():
            yield from contents(f"{name}/{member}", archive.read(member))


def test_it_holds_nothing_hidden_and_names_what_it_cannot_run(built):
    _, site, said = built
    assert "prevalence is left for local work: it needs scipy" in said
    assert "formulate is left for local work: it is a notebook" in said
    assert 'href="handout.zip"' in (site / "prevalence.html").read_text("utf-8")
    secrets = [
        (ROOT / "solutions/seed.txt").read_text().strip(),
        "c_fp / (c_fp + c_fn)",
        "Shops are held out because",
    ]
    hidden = BUILT_IN.one("threshold").hidden_checks[0].read_text("utf-8")
    secrets += re.findall(r"def (test_decide_at\w+|unequal\w+)", hidden)
    paths = [path for path in site.rglob("*") if path.is_file()]
    files = dict(
        one for path in paths for one in contents(str(path.relative_to(site)), path.read_bytes())
    )
    assert len(secrets) == 5 and "course.zip/exercises/01_targets/checks/test_threshold.py" in files
    assert [
        (name, one) for name, data in files.items() for one in secrets if one.encode() in data
    ] == []
    own = [
        name for name in files if not name.startswith(("python/libraries", "python/python_stdlib"))
    ]
    assert [name for name in own if re.search("solution|reference|hidden|seed", name)] == []


@in_both_browsers
def test_solving_an_exercise_and_handing_it_in(built, page, tmp_path):
    course, site, _ = built
    with served(site) as address:
        page.goto(address)
        page.click("h2 a")
        page.click("section a[href='threshold.html']")
        assert "The two costs look swapped" in checked(page, mistaken("swapped_costs"))
        page.click("#hint")
        assert "When a miss becomes dearer" in page.inner_text("#results")
        assert page.locator(".hint:visible").count() == 1

        slip = (
            right().replace("(y == 0) & (decisions", "(y == 0) | (decisions") + "print('SCRATCH')"
        )
        feedback = checked(page, slip)
        assert "One small change to this line" in feedback and "SCRATCH" in feedback
        assert "false_positives = " in page.locator(".cm-line:has(.cm-lintRange)").inner_text()
        assert page.locator("#feedback svg.chart").count() == 1

        for endless, told in (
            ("for _ in range(10**9): pass", "ran past the time limit"),
            ("sum(range(2 * 10**9))", "ran too long, and was stopped"),
            ("import os; os._exit(1)", "Python crashed"),
        ):
            assert told in checked(page, right_but(f"def average_cost(*args):\n    {endless}"))
            assert endless in page.inner_text("#editor")
        checked(page, right())
        assert "Every public check passes" in page.inner_text("#status")
        page.wait_for_selector("body[data-offline=ready]")

    page.reload()  # the server has gone
    assert "def conditional_costs" in page.inner_text("#editor")
    checked(page)
    assert "Every public check passes" in page.inner_text("#status")
    page.click("#bar a")
    page.wait_for_selector("a[href='threshold.html'][data-standing=done]")
    write(tmp_path, {"in/ada.zip": downloaded(page, "#download")})
    grader(
        "grade", tmp_path / "in", "--out", tmp_path / "out", "--course", course, "-e", "threshold"
    )
    assert totals(tmp_path / "out") == {"ada": 20}

    page.evaluate("localStorage.clear()")
    page.goto(address + "threshold.html")
    assert "NotImplementedError" in page.inner_text("#editor")
    page.set_input_files("#file", tmp_path / "in/ada.zip")
    page.wait_for_selector("#editor :text('Predicting 1 is wrong')")
    page.wait_for_selector("#progress:text-is('1 of 4 done')", timeout=300_000)


@in_both_browsers
def test_work_survives_two_tabs_and_a_new_release(built, new_tab, tmp_path):
    course, site = (
        shutil.copytree(one, tmp_path / name)
        for one, name in zip(built, ("course", "www/stats"), strict=False)
    )
    with served(site) as address:
        first, second = new_tab(), new_tab()
        for page in (first, second):
            page.goto(address + "threshold.html")
        enter(first, "# from the first")
        second.wait_for_selector("#editor :text('from the first')")
        second.click(".cm-content")
        second.keyboard.press("End")
        second.keyboard.type(" and second")
        first.wait_for_selector("#editor :text('from the first and second')")
        second.close()
        first.wait_for_selector("body[data-offline=ready]")
        first.reload()

        stub = course / "exercises/01_targets/threshold.py"
        stub.write_text(
            stub.read_text("utf-8")
            .replace("A screening", "A NEWER")
            .replace("import sympy", "import sympy  # NEW"),
            "utf-8",
        )
        grader("release", "--for", "web", "--out", site, "--course", course)
        first.evaluate("navigator.serviceWorker.ready.then(worker => worker.update())")
        first.wait_for_selector("#trouble:has-text('has been updated')")
        first.reload()
        assert "A NEWER" in first.inner_text("article")
        assert "from the first and second" in first.inner_text("#editor")
        assert first.is_visible("#changed")

        stub.rename(stub.with_name("cutoff.py"))
        for old in course.glob("**/*threshold*"):
            if old.is_file():
                old.rename(old.with_name(old.name.replace("threshold", "cutoff")))
        (course / "solutions/01_targets/threshold").rename(course / "solutions/01_targets/cutoff")
        settings = course / "exercises/course.toml"
        text = settings.read_text("utf-8").replace('"threshold"', '"cutoff"')
        settings.write_text(f'{text}\n[exercises.cutoff]\nwas = "threshold"\n', "utf-8")
        grader("release", "--for", "web", "--out", site, "--course", course, "-e", "cutoff")
        assert not (site / "decomposition.html").exists()
        first.evaluate("navigator.serviceWorker.ready.then(worker => worker.update())")
        first.wait_for_selector("#trouble:has-text('has been updated')")
        first.goto(address + "cutoff.html")
        first.wait_for_selector("#editor :text('from the first and second')")


def test_a_browser_that_refuses_to_store_says_so(built, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    with served(built[1]) as address:
        page.set_viewport_size({"width": 768, "height": 1024})
        page.goto(address + "threshold.html")
        page.click("#panes [value=code]")
        enter(page, "# precious")
        assert "refuses to store" in page.inner_text("#trouble")
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
        with page.expect_download() as download:
            page.click("#download")
        assert zipfile.ZipFile(download.value.path()).read("threshold.py") == b"# precious"


@pytest.fixture
def address(built):
    with served(built[1]) as address:
        yield address


@in_both_browsers
def test_enter_begins_a_line_and_tab_takes_a_word(address, page):
    page.goto(address + "threshold.html")
    enter(page, "eta_max = 1\n")
    for key, text in (("Enter", "eta"), ("Tab", "eta_max")):
        page.keyboard.type("zero = c_fn * eta")
        page.wait_for_selector(".cm-tooltip-autocomplete")
        page.wait_for_timeout(300)
        page.keyboard.press(key)
        assert f"zero = c_fn * {text}" in page.locator(".cm-line").all_inner_texts()


def test_the_feedback_says_what_to_do_and_shows_only_what_was_printed(address, page):
    page.goto(address + "threshold.html")
    assert "nothing is written yet. Begin with conditional_costs" in checked(page)
    endless = "def decide(eta, c_fp, c_fn):\n    i = 7\n    while i < 10: print(i)"
    said = checked(page, right_but(endless))
    assert (
        "this loop was stopped" in said and "printed: 7 7 7" in said and "4 s in a browser" in said
    )
    assert said.count("ran past") == 1
    assert "while i < 10" in page.inner_text(".cm-line:has(.cm-lintRange)")
    for _ in range(3):
        checked(page, mistaken("swapped_costs"))
    page.click("#bar a")
    page.click("a[href='decomposition.html']")
    page.wait_for_selector("[data-exercise=decomposition] .cm-content")
    checked(page, right("decomposition") + "\nimport gc\ngc.collect()\nprint('MINE')")
    assert page.inner_text("#printed") == "Your code printed:\nMINE"


def test_starting_again_can_be_taken_back(address, page):
    page.goto(address + "threshold.html")
    checked(page, "# precious")  # which counts as not begun
    page.click("#reset")
    assert "NotImplementedError" in page.inner_text("#editor")
    page.keyboard.press("ControlOrMeta+z")
    assert "# precious" in page.inner_text("#editor")
    page.click("#reset")
    page.click("#reset")
    page.set_viewport_size(PHONE)
    page.reload()
    page.click("#panes [value=feedback]")
    page.click("text=Earlier versions")
    page.click("text=Bring it back")
    page.click("#panes [value=code]")
    assert "# precious" in page.inner_text("#editor")


def test_done_is_true_of_this_code_and_these_checks(built, page, tmp_path):
    course = shutil.copytree(built[0], tmp_path / "course")
    site = shutil.copytree(built[1], tmp_path / "www/stats")
    with served(site) as address:
        page.goto(address + "threshold.html")
        checked(page, right())
        assert "Next: " in page.inner_text("#success")
        page.keyboard.type("# more")
        assert not page.is_visible("#success") and page.inner_text("#progress") == "0 of 4 done"
        assert page.inner_text("#status") == "Changed since the last check."
        checked(page)
        page.click("#bar a")
        page.wait_for_selector(
            "li:has([href='threshold.html']):has-text('20 min') [data-state=done]"
        )
        page.wait_for_selector("body[data-offline=ready]")
        page.reload()
        checks = course / "exercises/01_targets/checks/test_threshold.py"
        checks.write_text(
            checks.read_text("utf-8") + "\n\ndef test_new(student):\n    student.new_task()\n",
            "utf-8",
        )
        reference = course / "solutions/01_targets/threshold/reference.py"
        reference.write_text(
            reference.read_text("utf-8") + "\n\ndef new_task():\n    return 1\n", "utf-8"
        )
        grader("release", "--for", "web", "--out", site, "--course", course)
        page.evaluate("navigator.serviceWorker.ready.then(worker => worker.update())")
        page.wait_for_selector("#trouble:has-text('has been updated')")
        page.reload()
        assert page.inner_text("#progress") == "0 of 4 done"
        page.wait_for_selector("[data-state-of=threshold][data-state=begun]", timeout=300_000)


def test_loading_says_what_would_be_lost(built, address, page, tmp_path):
    page.goto(address + "threshold.html")
    enter(page, "# one\n# two")
    page.set_input_files("#file", built[1] / "handout.zip")
    page.wait_for_selector("#trouble:has-text('only the starting code')")
    (tmp_path / "threshold.py").write_text("# a\n# b\n# c", "utf-8")
    for button, line in (("Keep all of mine", "# two"), ("Replace those ticked", "# c")):
        page.set_input_files("#file", tmp_path / "threshold.py")
        assert "your 2 lines would give way to 3 lines" in page.inner_text("#replacing li")
        page.click(f"text={button}")
        page.wait_for_selector(f"#editor :text('{line}')")
        eventually(lambda: not page.input_value("#file"))
    assert "# two" in page.text_content("#earlier")


@in_both_browsers
def test_on_a_phone_each_pane_is_a_tap_away(address, page):
    page.set_viewport_size(PHONE)
    page.goto(address + "threshold.html")
    assert_fits_a_phone(page)
    page.click("#panes [value=code]")
    assert page.locator("#editor").bounding_box()["y"] < 150
    enter(page, mistaken("swapped_costs"))
    page.click("#check")
    page.wait_for_selector("#results :text('look swapped')", timeout=300_000)
    assert_fits_a_phone(page)
    page.click("#panes [value=statement]")
    assert page.is_visible("article h1") and page.evaluate("scrollY") == 0


def test_every_page_is_accessible_and_works_offline_and_by_keyboard(built, page):
    with served(built[1]) as address:
        page.goto(address)
        assert_accessible(page)
        page.click("#download")
        page.wait_for_selector("#trouble:has-text('nothing yet')")
        page.click("a[href='threshold.html']")
        page.wait_for_selector("article")
        assert not page.is_visible("#trouble")
        page.keyboard.press("PageDown")
        eventually(lambda: page.evaluate("document.querySelector('article').scrollTop > 0"))
        checked(page, mistaken("swapped_costs"))
        page.keyboard.press("ControlOrMeta+f")
        assert page.is_visible(".cm-search")
        assert_accessible(page)
        page.wait_for_selector("body[data-offline=ready]")
    page.goto(address + "formulate.html")
    assert "jupyter notebook" in page.inner_text("#local") and "hand in" in page.inner_text(
        "#local"
    )
    page.check("#finished")
    assert page.inner_text("#progress") == "1 of 4 done"
    assert_accessible(page)
    with page.expect_download() as download:
        page.click("#local a")
    assert download.value.path().read_bytes() == (built[1] / "handout.zip").read_bytes()


@in_both_browsers
def test_a_lessons_code_can_be_run_and_changed(address, page):
    page.goto(address + "01_targets.html")
    assert page.locator("pre .tok-keyword").count() > 1
    page.click(".run >> nth=1")
    page.wait_for_selector(".output:has-text('array([24, 54])')", timeout=300_000)
    page.click("text=Change it >> nth=1")
    enter(page, "print(rng.integers(1) + 41 + 1)")
    page.click(".run >> nth=1")
    page.wait_for_selector(".output:text-is('42')")
    assert_accessible(page)


@pytest.mark.parametrize(
    ("source", "edited"),
    [
        ('a = r"""\nx\n"""  # done\nb = r"""\ny\n"""\n', 'a = r"""\nz\n"""  # done\nb = r"""\ny\n"""\n'),
        ('a = """x"""\nb = r"""\\y"""\n', 'a = r"""\nz\n"""\nb = r"""\\y"""\n'),
        ('a = """x \\\\mid y"""\n', None),
        ('a = r"""x""" + c\nb = r"""y"""\n', None),
    ],
)  # fmt: skip
def test_the_maths_editor_changes_its_own_answer_or_nothing(source, edited):
    need(shutil.which("node"), "Node.js")
    script = (ROOT / "templates/web/typed.js").read_text("utf-8")
    script += f"const s = {json.dumps(source)}; console.log(JSON.stringify(linesOf(s, 'a') && withLines(s, 'a', ['z'])))"
    run = subprocess.run(
        ["node", "--input-type=module"], input=script, text=True, capture_output=True
    )
    assert json.loads(run.stdout) == edited


def test_an_exercise_with_further_files_to_write_gets_no_editor(term):
    write(term.course, {"exercises/course.toml": '[exercises.one]\nstudent_files = ["mine.py"]'})
    course = load_course(term.course)
    pages = site_pages(course, course.exercises, {}, Assets({}, ["python/grader.zip"], []))
    assert json.loads(pages["site.json"])["exercises"] == ["three", "two"]
    assert b"it also asks for mine.py" in pages["one.html"]
