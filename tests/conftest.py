import os
import textwrap
from functools import partial

import pytest
from browsing import browser
from downloads import write_folder, write_zip
from support import copy_course, shared_launcher, submission, tiny_course, write
from term import Term

from grader.course.course import load_course
from grader.engine import Judge
from grader.sandbox.processes import ONE_THREAD
from grader.submissions.matching import read_submission

os.environ.update(ONE_THREAD)
os.environ.pop("GITHUB_STEP_SUMMARY", None)


@pytest.fixture(scope="session")
def trio(tmp_path_factory):
    """A course of the first three exercises, with tight limits."""
    limits = "[limits]\nseconds = 1\nload_seconds = 1\nmemory_mb = 200\nfile_mb = 1\n"
    return copy_course(tmp_path_factory.mktemp("trio"), settings=limits)


@pytest.fixture(scope="session")
def launcher():
    return shared_launcher()


@pytest.fixture(scope="session")
def judge(trio, launcher):
    course = load_course(trio)
    return Judge(course, course.exercises, launcher)


@pytest.fixture
def mark(judge):
    """Grades one exercise's source, with any other files beside it."""

    def mark(source, name="threshold", **others):
        files = {f"{name}.py": source, **{f"{key}.py": text for key, text in others.items()}}
        work = submission(files)
        return judge.result(work, list(judge.grade_each(work, [judge.course.one(name)])))

    return mark


@pytest.fixture
def judge_of(launcher):
    def judge_of(root):
        course = load_course(root)
        return Judge(course, course.exercises, launcher)

    return judge_of


@pytest.fixture(params=["folder", "zip"])
def save(request, tmp_path):
    if request.param == "zip":
        return partial(write_zip, tmp_path / "work.zip")
    return partial(write_folder, tmp_path / "work")


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


@pytest.fixture
def graded(judge_of, tmp_path_factory):
    """Grades answers to `double` under these checks. Each answer is a source, or a dict of files."""

    def graded(checks, reference, *answers, settings="", public="", stub=None):
        root = tiny_course(
            tmp_path_factory.mktemp("course"), checks, textwrap.dedent(reference), public
        )
        write(
            root,
            {"exercises/course.toml": settings}
            | ({"exercises/one/double.py": stub} if stub else {}),
        )
        judge = judge_of(root)
        results = []
        for answer in answers:
            files = answer if isinstance(answer, dict) else {"double.py": textwrap.dedent(answer)}
            work = read_submission(
                write_folder(tmp_path_factory.mktemp("work"), files), judge.course.stubs
            )
            results.append(judge.grade(work))
        return results

    return graded


@pytest.fixture
def new_tab(request):
    with browser(getattr(request, "param", "chromium")) as new_tab:
        yield new_tab


@pytest.fixture
def page(new_tab):
    return new_tab()
