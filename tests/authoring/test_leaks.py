"""No secret of any kind, in any format, reaches a release. One that is put there stops it."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import tarfile
import zipfile

import nbformat
import pytest
from downloads import notebook
from masters import (
    answer,
    block,
    code,
    config,
    configured,
    graded,
    hidden,
    marked,
    old_question,
    prose,
    question,
    raw,
    save,
    solved,
    tagged,
)
from support import grader, need, write

from grader.authoring import platform_limits

pytestmark = pytest.mark.slow

MARK = "ZQXJ"
SEED = f"{MARK}seed-0123456789"
BODY = f"total_{MARK} = sum(x) + 0\n    return total_{MARK} / len(x)"
WRITTEN = f"Since {MARK}written pulls it far to the right."
RUBRIC = f"It names {MARK}rubric as the cause"
HIDDEN = f"assert mean([1, 3]) == 2, '{MARK}hidden is what they should get'"
SOLVED = f"def mean(x):\n    # BEGIN SOLUTION\n    {BODY}\n    # END SOLUTION"
ACCOUNT = f"The {MARK}account of it is that each value counts as much as any other does."

SCRIPT = {
    "exercises/ch/plain.py": '"""Mean"""\ndef mean(x):\n    raise NotImplementedError\n',
    "exercises/ch/checks/test_plain.py": "def test_it(student):\n    assert student.mean([2]) == 2",
    "exercises/ch/lesson.md": "# Means\n",
    "exercises/ch/data/x.csv": "1,2\n",
    "solutions/seed.txt": SEED,
    "solutions/ch/plain/reference.py": f"def mean(x):\n    {BODY}\n",
    "solutions/ch/plain/alternatives/other.py": f"def mean({MARK}=0, x=0):\n    return sum({MARK}) / len({MARK})",
    "solutions/ch/plain/mistakes/off.py": f'"""Too large."""\ndef mean(x):\n    return sum(x) + len("{MARK}")',
    "solutions/ch/plain/solution.md": f"# Mean\n\n{ACCOUNT}\n",
    "solutions/ch/plain/key.csv": MARK,
    "solutions/ch/plain/test_plain_hidden.py": (
        f"import pytest\ndef test_more(student):\n    {HIDDEN.replace('mean', 'student.mean')}\n"
        f"@pytest.mark.manual(rubric={{{RUBRIC!r}: 1}})\ndef test_style():\n    pass\n"
    ),
}


def with_output(cell):
    cell.outputs = [nbformat.v4.new_output("stream", name="stdout", text=f"{MARK}output")]
    cell.metadata["note"] = MARK
    return cell


def otter_master(files=""):
    mistake = block(
        "MISTAKE", prose("Too large."), raw(f"mean = lambda {MARK}: 9"), settings="name: off"
    )
    mean = question(
        "q",
        with_output(code(SOLVED)),
        code("mean([2]) == 2", "True"),
        configured("hidden: true", HIDDEN),
    )
    return [
        config(f"{files}generate:\n  token: {MARK}token"),
        code(f"# IGNORE\n{MARK} = 1"),
        code(f"y = 1\n{MARK} = 2 # IGNORE"),
        *mean[:-1],
        *mistake,
        mean[-1],
        *question(
            "why", prose(WRITTEN), settings=f"manual: true\npoints: 1\nrubric:\n  {RUBRIC}: 1"
        ),
    ]


OLD_OTTER = [
    old_question("q"),
    code(SOLVED),
    code(f"# HIDDEN TEST\n{HIDDEN}"),
    old_question("why", "manual: true\npoints: 1"),
    prose(f"**SOLUTION:** {WRITTEN}"),
]
NBGRADER = [
    with_output(answer("a", solved("def mean(x):", BODY))),
    graded("q", 1, f"assert mean([2]) == 2\n{hidden(HIDDEN)}"),
    marked(prose(WRITTEN), "why", grade=True, solution=True, points=1),
    marked(
        prose(f"Tidy.\nBEGIN MARK SCHEME\n{RUBRIC}\nEND MARK SCHEME"), "style", task=True, points=1
    ),
]
OTTERS_SOLUTION = [
    code("import otter"),
    code(SOLVED),
    code('grader.check("q")'),
    tagged(prose(WRITTEN), "otter_assign_solution_cell"),
]
OK_TEST = {"name": "q", "suites": [{"cases": [{"code": f">>> {HIDDEN}", "hidden": True}]}]}


@pytest.fixture(scope="module")
def secretive(tmp_path_factory):
    """A course with an exercise in each format."""
    top = tmp_path_factory.mktemp("secretive")
    root = write(top / "course", SCRIPT)
    save(root / "solutions/own/inside/master/inside.ipynb", otter_master())
    write(top / "masters", {"otter/key.csv": MARK, "otter/mine.py": f"{MARK} = 1"})
    write(
        top / "masters", {"made/tests/q.py": f"test = {OK_TEST!r}", "nb/source/ps/a.ipynb~": BODY}
    )
    files = "autograder_files: [key.csv]\nstudent_files: [mine.py]\n"
    masters = {
        "otter/present": otter_master(files),
        "old/older": OLD_OTTER,
        "nb/source/ps/ps": NBGRADER,
        "made/solved": OTTERS_SOLUTION,
    }
    for name, cells in masters.items():
        grader("import", save(top / "masters" / f"{name}.ipynb", cells), "--course", root)
    grader("list", "--course", root)
    shutil.rmtree(top / "masters")
    return root


@pytest.fixture
def copy(secretive, tmp_path):
    return shutil.copytree(secretive, tmp_path / "course")


def contents(name, content):
    yield name, content
    if name.endswith(".zip") and "python" not in name:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield from ((f"{name}/{one}", archive.read(one)) for one in archive.namelist())


def tarred(text):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("a.ipynb")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text.encode()))
    return file.getvalue()


def zipped(text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.txt", text)
    return file.getvalue()


@pytest.mark.parametrize("target", ["handout", "notebook", "classroom50", "web"])
def test_no_secret_is_in_a_release(secretive, tmp_path, target):
    if target == "web":
        need(shutil.which("npm"), "npm")
    assert (
        "Released 6 exercises"
        in grader("release", "--for", target, "--out", tmp_path, "--course", secretive).output
    )
    paths = (path for path in tmp_path.rglob("*") if path.is_file())
    files = dict(
        one
        for path in paths
        for one in contents(path.relative_to(tmp_path).as_posix(), path.read_bytes())
    )
    assert sum(b"def mean(x)" in content for content in files.values()) >= 6
    assert [
        name for name in files if MARK.encode() in files[name] and not name.startswith("python/")
    ] == []


LEAKS = {
    "a copy": ("ch/notes.txt", f"def mean(x):\n    {BODY}", "notes.txt has the solution of"),
    "in the lesson": (
        "ch/lesson.md",
        f"# Means\n```python\n{BODY}\n```",
        "lesson.md has the solution of",
    ),
    "commented out": (
        "ch/plain.py",
        SCRIPT["exercises/ch/plain.py"] + "    # " + BODY.replace("    ", "    # "),
        "plain.py has the solution of plain",
    ),
    "in a notebook": (
        "ch/old.json",
        notebook("x = 1", f"def mean(x):\n    {BODY}"),
        "old.json, cell 2 has the solution of",
    ),
    "in a zip": ("ch/data/all.zip", zipped(BODY), "all.zip, in inner.txt has the solution of"),
    "packed": ("ch/data/all.gz", gzip.compress(BODY.encode()), "all.gz has the solution of"),
    "in bz2": ("ch/all.bz2", bz2.compress(BODY.encode()), "all.bz2 has the solution of"),
    "in xz": ("ch/all.xz", lzma.compress(BODY.encode()), "all.xz has the solution of"),
    "as a diff": ("ch/a.txt", "+" + BODY.replace("\n", "\n+"), "a.txt has the solution of"),
    "numbered": ("ch/a.txt", "2 " + BODY.replace("\n", "\n3 "), "a.txt has the solution of"),
    "as a transcript": ("ch/a.txt", BODY.replace("\n", "\n ...: "), "a.txt has the solution of"),
    "in LaTeX": ("ch/a.tex", BODY.replace("_", "\\_"), "a.tex has the solution of"),
    "in Word": (
        "ch/a.docx",
        zipped("".join(f"<w:p><w:t>{line.strip()}</w:t></w:p>" for line in BODY.split("\n"))),
        "a.docx, in inner.txt has the solution of",
    ),
    "in a sentence": ("ch/a.txt", f"So, s{WRITTEN[1:-1]}; see.", "has the written solution of"),
    "in a tar": (
        "ch/all.tgz",
        tarred(notebook(f"def mean(x):\n    {BODY}")),
        "all.tgz, in a.ipynb, cell 1 has the solution of",
    ),
    "as it was written": ("ch/notes.txt", HIDDEN, "notes.txt has a hidden check of"),
    "laid out anew": (
        "ch/a.json",
        json.dumps([BODY.replace("= ", "= (\n").replace("+ 0", "+ 0\n)")]),
        "a.json has the solution of",
    ),
    "in bold": (
        "ch/lesson.md",
        WRITTEN.replace("far", "**far**"),
        "lesson.md has the written solution of",
    ),
    "in UTF-16": ("ch/notes.txt", BODY.encode("utf-16"), "notes.txt has the solution of"),
    "in a page": (
        "ch/page.html",
        f"<p>{WRITTEN.replace('far', '<b>far</b>')}</p>",
        "page.html has the written solution of",
    ),
    "a hidden check": (
        "ch/checks/more.py",
        SCRIPT["solutions/ch/plain/test_plain_hidden.py"],
        "more.py has a hidden check of plain",
    ),
    "a rubric": ("ch/hints/plain.md", f"1. {RUBRIC}.", "plain.md has a marking scheme of"),
    "the account": (
        "ch/lesson.md",
        f"# Means\n{ACCOUNT}",
        "lesson.md has the worked solution of plain",
    ),
    "the seed": ("ch/data/x.csv", f"1,{SEED}", "x.csv has the course's seed"),
    "last year's master": (
        "ch/last.txt",
        notebook("y = 3 # SOLUTION"),
        "last.txt, cell 1 has a marker",
    ),
}


@pytest.mark.parametrize(("file", "content", "message"), LEAKS.values(), ids=LEAKS)
def test_a_leak_stops_the_release(copy, tmp_path, file, content, message):
    (copy / "exercises" / file).parent.mkdir(exist_ok=True)
    (copy / "exercises" / file).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    assert (
        message
        in grader("release", "-eplain", "--out", tmp_path / "out", "--course", copy, code=2).output
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("target", ["handout", "classroom50"])
def test_a_solution_that_is_typed_into_an_imported_stub_stops_it(copy, tmp_path, target):
    stub = json.loads((path := copy / "exercises/ps/ps.ipynb").read_text())
    stub["cells"][0]["source"] = f"def mean(x):\n    {BODY}"
    path.write_text(json.dumps(stub))
    said = grader(
        "release", "-eps", "--for", target, "--out", tmp_path / "out", "--course", copy, code=2
    ).output
    assert "exercises/ps/ps.ipynb, cell 1 has the solution of" in said


def test_a_solution_with_no_marker_stops_it_unless_it_is_meant(tmp_path):
    root, master = (
        tmp_path / "course",
        save(tmp_path / "hw.ipynb", question("q", "x = 1", code("x", "1"))),
    )
    grader("new", "course", root)
    grader("import", master, "--course", root, code=1)
    command = ("release", "--out", tmp_path / "out", "--course", root)
    assert 'shown_in = ["exercises/hw/hw.ipynb"]' in grader(*command, code=2).output
    with (root / "exercises/course.toml").open("a") as settings:
        settings.write('shown_in = ["exercises/hw/hw.ipynb"]\n')
    grader(*command)


@pytest.mark.parametrize(
    ("solution", "shown", "status"),
    [
        ("def t(x):\n    n = len(x)\n    return {} # SOLUTION", "return {}", 2),
        ("print({}) # SOLUTION", "print({})", 2),
        ("middle = (1 + 3) / 2 # SOLUTION", "middle = 1 + 3 / 2", 0),
        ("total = sum([3**2]) # SOLUTION", "total = sum([3*2])", 0),
    ],
)
def test_a_solved_line_is_found_and_a_slip_in_it_is_not(tmp_path, solution, shown, status):
    value = "(sum([1, 2]) - 1) / max(2, 3) ** 0.5"
    cells = [
        *question("q", solution.format(value)),
        *question("r", "x = 1 # SOLUTION", code("x", "1")),
    ]
    root, master = tmp_path / "course", save(tmp_path / "hw.ipynb", cells)
    grader("new", "course", root)
    grader("import", master, "--course", root)
    write(root / "exercises/hw", {"notes.txt": shown.format(value)})
    grader("release", "--out", tmp_path / "out", "--course", root, code=status)


def test_a_statement_may_dictate_answers_that_are_long_only_together(tmp_path):
    lines = ["one two three four five six seven eight nine ten eleven twelve thirteen fourteen"] * 2
    cells = [answer("a", "x = 1"), graded("q", 1, "assert x")]
    for number, line in enumerate(lines):
        typed = marked(code(repr(line)), f"m{number}", grade=True, solution=True, points=1)
        cells += [prose(f"- {line}"), typed]
    root = tmp_path / "course"
    grader("new", "course", root)
    grader("import", save(tmp_path / "hw.ipynb", cells), "--course", root)
    grader("release", "--out", tmp_path / "out", "--course", root)


def test_honest_files_stop_nothing(copy, tmp_path):
    files = {
        "net.py": "def layer(n, hidden=True): pass",
        "a.json": '{"hidden": true}',
        "notes.md": "## SOLUTION\n",
    }
    write(copy / "exercises/ch", files)
    grader("release", "-eplain", "--out", tmp_path / "out", "--course", copy)


def test_other_files_are_listed_and_one_that_is_withdrawn_leaves_the_handout(copy, tmp_path):
    command = ("release", "-eplain", "--out", tmp_path / "out", "--course", copy)
    assert "students get:\n  exercises/ch/data/x.csv\nGive" in grader(*command).output
    (copy / "exercises/ch/data/x.csv").unlink()
    assert "students get" not in grader(*command).output
    assert not (tmp_path / "out/exercises/ch/data/x.csv").exists()


def test_a_release_says_where_it_outgrows_its_platform(copy, tmp_path, monkeypatch):
    def said(target, name):
        return grader(
            "release", "--for", target, "-e", name, "--out", tmp_path / target, "--course", copy
        ).output

    assert "memory to at least 2298 MB" in said("gradescope", "ps")
    assert "memory" not in said("gradescope", "plain")
    assert "at most" not in said("classroom50", "plain")
    monkeypatch.setattr(platform_limits, "CLASSROOM_BYTES", 10**5)
    assert "Classroom 50 takes a bundle of at most" in said("classroom50", "plain")
