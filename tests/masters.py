"""Small otter and nbgrader masters, and a course to import them into."""

import tempfile
import textwrap
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import nbformat
from nbformat import v4
from support import grader, shared_launcher, write

from grader.course.course import load_course
from grader.engine import RESUBMITTABLE, Judge
from grader.importing import trial
from grader.submissions.matching import read_submission


def code(source, shows=None):
    cell = v4.new_code_cell(textwrap.dedent(source).strip("\n"))
    if shows is not None:
        cell.outputs = [v4.new_output("execute_result", {"text/plain": shows})]
    return cell


def printing(source, text):
    cell = code(source)
    cell.outputs = [v4.new_output("stream", name="stdout", text=text)]
    return cell


def prose(source):
    return v4.new_markdown_cell(source)


def raw(source):
    return v4.new_raw_cell(source)


def config(settings):
    return raw(f"# ASSIGNMENT CONFIG\n{settings}")


def question(name, answer, *tests, settings=""):
    """An otter question. The answer is code, or a cell."""
    return [
        raw(f"# BEGIN QUESTION\nname: {name}\n{settings}"),
        prose(f"Answer {name}."),
        raw("# BEGIN SOLUTION"),
        code(answer) if isinstance(answer, str) else answer,
        raw("# END SOLUTION"),
        *([raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


def block(name, *cells, settings=""):
    return [raw(f"# BEGIN {name}\n{settings}"), *cells, raw(f"# END {name}")]


def configured(settings, source):
    """An otter test."""
    return code(f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{source}')


def tagged(cell, *tags):
    cell.metadata["tags"] = list(tags)
    return cell


def old_question(name, settings=""):
    return prose(f"Answer {name}.\n\n```\nBEGIN QUESTION\nname: {name}\n{settings}\n```")


def marked(cell, grade_id, **about):
    """With nbgrader's metadata."""
    usual = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    cell.metadata["nbgrader"] = usual | about | {"grade_id": grade_id}
    return cell


def answer(grade_id, source):
    return marked(code(source), grade_id, solution=True)


def graded(grade_id, points, source):
    return marked(code(source), grade_id, grade=True, points=points)


def solved(head, body):
    """A function whose body is cut out of the students' copy."""
    return f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=list(cells)), path)
    return path


class Imported:
    """A course whose exercise `hw` comes from the master in `folder`."""

    def __init__(self, root, folder="master"):
        self.root, self.folder = root / "course", root / folder
        self.stub = self.root / "exercises/hw/hw.ipynb"
        self.checks = self.root / "exercises/hw/checks/test_hw.py"
        self.solution = self.root / "solutions/hw/hw"
        grader("new", "course", self.root)

    def run(self, cells, *options, files=None, code=0):
        """Returns what the command said, on one line."""
        master = save(write(self.folder, files or {}) / "hw.ipynb", cells)
        self._judge = None
        with mock.patch.object(trial, "Launcher", lambda *_: nullcontext(shared_launcher())):
            run = grader(
                "import", master, "--name", "hw", "--course", self.root, *options, code=code
            )
        self.said = " ".join(run.output.split())
        return self.said

    def grade(self, cells, files=None, detail=RESUBMITTABLE):
        course = load_course(self.root)
        self._judge = self._judge or Judge(course, course.exercises, shared_launcher())
        work = Path(tempfile.mkdtemp(dir=self.root.parent))
        save(write(work, files or {}) / "hw.ipynb", cells)
        return self._judge.grade(read_submission(work, course.stubs), detail)

    def cells(self, path=None):
        return nbformat.read(path or self.stub, 4).cells

    def sources(self):
        return [cell.source for cell in self.cells()]

    def right(self):
        return self.grade(self.cells(self.solution / "reference.ipynb"))

    def answered(self, **answers):
        """The stub, with each of these in place of its question's first cell of code."""
        cells = self.cells()
        for name, source in answers.items():
            own = [cell for cell in cells if f"question:{name}" in cell.metadata.tags]
            next(cell for cell in own if cell.cell_type == "code").source = textwrap.dedent(source)
        return self.grade(cells)

    def handout(self):
        """The text of each file that students get, by its path, besides the grader's own code."""
        out = Path(tempfile.mkdtemp(dir=self.root.parent)) / "handout"
        grader("release", "--out", out, "--course", self.root)
        files = (path for path in out.rglob("*") if path.is_file())
        texts = {path.relative_to(out).as_posix(): path.read_text("latin-1") for path in files}
        return {path: text for path, text in texts.items() if not path.startswith("tools/")}


def scores(result):
    return {one.name: one.score for one in result.exercises[0].questions}


def worth(result):
    return {one.name: one.max_score for one in result.exercises[0].questions}
