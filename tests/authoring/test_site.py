"""A course's site, in a real browser, served from a sub-path."""

import io
import re
import shutil
import zipfile

import pytest
from sites import checked, enter, served
from support import (
    BUILT_IN,
    ROOT,
    copy_course,
    grader,
    mistaken,
    need,
    right,
    right_but,
    totals,
)

pytestmark = pytest.mark.slow

NAMES = ("threshold", "prevalence", "formulate")
SETTINGS = """
[limits]
seconds = 2
[exercises.prevalence]
packages = ["scipy"]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need(shutil.which("npm"), "Node.js")
    root = tmp_path_factory.mktemp("site")
    course = copy_course(root / "course", NAMES, SETTINGS)
    said = grader("release", "--for", "web", "--out", root / "www/stats", "--course", course).stdout
    return course, root / "www/stats", said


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
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "in/ada.zip")
    grader(
        "grade", tmp_path / "in", "--out", tmp_path / "out", "--course", course, "-e", "threshold"
    )
    assert totals(tmp_path / "out") == {"ada": 20}

    page.evaluate("localStorage.clear()")
    page.goto(address + "threshold.html")
    assert "NotImplementedError" in page.inner_text("#editor")
    page.set_input_files("#file", tmp_path / "in/ada.zip")
    page.wait_for_selector("#editor :text('Predicting 1 is wrong')")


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


def test_a_browser_that_refuses_to_store_says_so(built, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    with served(built[1]) as address:
        page.set_viewport_size({"width": 768, "height": 1024})
        page.goto(address + "threshold.html")
        enter(page, "# precious")
        assert "refuses to store" in page.inner_text("#trouble")
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
        with page.expect_download() as download:
            page.click("#download")
        assert zipfile.ZipFile(download.value.path()).read("threshold.py") == b"# precious"
