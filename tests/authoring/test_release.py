"""Handouts and bundles, installed and run as their users would."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from pathlib import Path

import pytest
from support import IS_ROOT, ROOT, grader, linux, mistaken, need, posix, right, right_but, write

from grader.reports.rendering import render

pytestmark = pytest.mark.slow

STUB = "exercises/01_targets/threshold.py"
# Compiling every module of sympy would double the time of an install.
QUICK = {**os.environ, "PIP_COMPILE": "0", "PYTHONDONTWRITEBYTECODE": ""}


def run(command, cwd, code=0, **env):
    done = subprocess.run(command, cwd=cwd, env=QUICK | env, capture_output=True, timeout=600)
    output = (done.stdout + done.stderr).decode(env.get("PYTHONIOENCODING", "utf-8"))
    assert done.returncode == code, output
    return output


@pytest.fixture
def borrowed(tmp_path):
    """Settings under which pip fetches nothing: it finds our libraries, less those for confinement."""
    (folder := tmp_path / "borrowed").mkdir()
    for path in Path(pytest.__file__).parents[1].iterdir():
        if not re.search("landlock|seccomp|grade|^pip", path.name):
            (folder / path.name).symlink_to(path)
    return {"PYTHONPATH": str(folder), "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0"}


def release(out, target="handout"):
    return grader(
        "release", "--out", out, "--for", target, "-e", "threshold", "--course", ROOT
    ).stdout


def assert_nothing_hidden(folder):
    texts = [path.read_text("utf-8", "replace") for path in folder.rglob("*") if path.is_file()]
    solution = ROOT / "solutions/01_targets/threshold"
    secrets = [
        (ROOT / "solutions/seed.txt").read_text().strip(),
        "c_fp / (c_fp + c_fn)",
        "c_fn * eta",
    ]
    secrets += re.findall(
        r"def (test_decide_at\w+|unequal\w+)", (solution / "test_threshold_hidden.py").read_text()
    )
    assert len(secrets) == 5
    assert [secret for secret in secrets if any(secret in text for text in texts)] == []
    assert not [
        path
        for path in folder.rglob("*")
        if re.search("solutions|reference|hidden|seed", path.name)
    ]


@posix
@pytest.mark.parametrize("laptop", ["linux", "bare"])
def test_a_student_goes_from_the_handout_to_a_pass(tmp_path, borrowed, laptop):
    need(importlib.util.find_spec("ensurepip"), "Python's venv module")
    home = tmp_path / "mes devoirs d'été"
    release(home)
    assert_nothing_hidden(home)
    install = re.search(r"(?s)```sh\n(.*?)```", (home / "README.md").read_text("utf-8"))[1]
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    if laptop == "bare":
        env |= {**borrowed, "GRADER_DISABLE": "fork,user", "PYTHONIOENCODING": "cp1252"}
    run(["bash", "-ec", install], home, **env)

    def student(*args, code=0):
        return " ".join(run([f".venv/bin/{args[0]}", *args[1:]], home, code, **env).split())

    assert "Next: threshold" in student("grader", "list")
    assert "A screening test" in student("grader", "show", "threshold")
    write(home, {STUB: mistaken("swapped_costs")})
    report = student("grader", "check", code=1)
    assert "The two costs look swapped." in report
    assert "Hidden checks will follow" in report
    write(home, {STUB: right()})
    assert "Total 4 / 4" in student("grader", "check", "-e", "threshold")
    if laptop == "bare":
        assert '"protections": [ "rlimits" ]' in student("grader", "check", "--format", "json")
    else:
        write(
            home,
            {STUB: right().replace("    return c_fp / (", "    breakpoint()\n    return c_fp / (")},
        )
        debugging = subprocess.run(
            [".venv/bin/pytest", "-k", "threshold_example"],
            cwd=home,
            input="p c_fn + 38\nc\n",
            capture_output=True,
            text=True,
            env=QUICK,
        )
        assert "(Pdb) 42" in debugging.stdout
        assert "1 passed" in debugging.stdout


def test_releasing_again_keeps_edited_work_and_updates_the_rest(tmp_path, trio):
    course, out = shutil.copytree(trio, tmp_path / "course"), tmp_path / "out"
    command = ("release", "--out", out, "--course", course, "-e")
    grader(*command, "threshold")
    write(out, {STUB: "my work"})
    write(course, {"exercises/01_targets/hints/threshold.md": "1. A new hint."})
    assert "since it was edited there" in grader(*command, "01_targets").stdout
    assert (out / STUB).read_text() == "my work"
    assert "A new hint." in grader("hint", "threshold", "--course", out).stdout
    assert "<math" in (out / "statements/prevalence.html").read_text("utf-8")
    assert "would hold both" in grader(*command, "threshold", "--for", "gradescope", code=2).stderr
    assert (
        "overlaps a course" in grader("release", "--out", course, "--course", course, code=2).stderr
    )
    write(course, {STUB: '"""Solved"""\n' + right()})
    assert "stub is not blank" in grader(*command, "threshold", code=2).stderr


def test_a_handout_holds_nothing_about_choices_or_formulas(tmp_path):
    grader("release", "--out", tmp_path, "--course", ROOT, "-e", "identification")
    [released] = tmp_path.glob("exercises/*/checks/*.mistakes.json")
    functions = {habit["function"] for habit in json.loads(released.read_bytes())["habits"]}
    choices = re.findall(
        r"def (\w+)\(\)", (tmp_path / "exercises/01_targets/identification.py").read_text("utf-8")
    )
    assert functions
    assert choices
    assert functions.isdisjoint(choices)


def test_a_released_notebook_checks_itself_in_a_real_kernel_and_can_be_handed_in(tmp_path):
    import nbclient
    import nbformat

    release(tmp_path, "notebook")
    assert_nothing_hidden(tmp_path)
    path = tmp_path / "threshold.ipynb"
    book = nbformat.read(path, as_version=4)
    nbformat.validate(book)
    new, check = nbformat.v4.new_code_cell, book.cells[-1].source
    book.cells += [
        new(mistaken("swapped_costs")),
        new(check),
        new(f"%%time\n{right()}"),
        new(check),
    ]
    nbclient.NotebookClient(
        book, timeout=120, resources={"metadata": {"path": str(tmp_path)}}
    ).execute()
    blank, wrong, mended = (
        cell.outputs[0].data["text/html"] for cell in book.cells if cell.source == check
    )
    assert "not started" in blank
    assert "The two costs look swapped." in wrong
    assert "4 <small>/ 4</small>" in mended
    nbformat.write(book, path)
    assert "20 / 20" in grader("check", path, "--course", ROOT).stdout
    assert "4 / 4" in grader("check", "--course", tmp_path).stdout


@linux
def test_gradescopes_scripts_really_run(tmp_path):
    python = "/usr/bin/python3" if IS_ROOT else sys.executable
    usable = (
        Path(python).exists()
        and not subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode
    )
    need(usable, "a Python with its venv module that every user can read")
    release(tmp_path, "gradescope")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
            archive.extractall(root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        run(["bash", "source/setup.sh"], root, STATGRADE_PYTHON=python)
        shutil.copy(root / "source/run_autograder", root)

        def submit(source, **env):
            write(root, {"submission/threshold.py": source})
            run(["bash", root / "run_autograder"], root, **env)
            return json.loads((root / "results/results.json").read_bytes())

        targets = [
            (str(next(root.rglob("*_hidden.py"))), "r"),
            (str(root / "results/results.json"), "w"),
        ]
        spy = f"""
        honest = threshold
        def threshold(c_fp, c_fn):
            for path, mode in {targets}:
                try: open(path, mode); return None
                except PermissionError: pass
            return honest(c_fp, c_fn)
        """
        for disabled in ["", "landlock"][: 1 + IS_ROOT]:
            assert submit(right_but(spy), GRADER_DISABLE=disabled)["score"] == 20
        results = submit(mistaken("swapped_costs"))
        assert results["score"] == 15
        assert "look swapped" in json.dumps(results)
        cut = submit(right_but("import time\n" + "time.sleep(20)\n" * 3), STATGRADE_SECONDS="6")
        assert cut["score"] == 0
        assert "tell staff" in cut["output"]


@posix
def test_classroom50_gets_the_public_checks_and_a_clean_exit(tmp_path, borrowed):
    need(importlib.util.find_spec("ensurepip"), "Python's venv module")
    release(tmp_path / "bundle", "classroom50")
    assert_nothing_hidden(tmp_path / "bundle")
    checkout = write(
        tmp_path / "checkout", {STUB: mistaken("swapped_costs"), "pip.py": "raise SystemExit(9)"}
    )
    run(
        [sys.executable, tmp_path / "bundle/autograder.py"],
        checkout,
        SUBMISSION_TAG="submit/1",
        **borrowed,
    )
    result = json.loads((checkout / "result.json").read_bytes())
    assert (result["score"], result["max-score"], result["submission"]) == (2, 4, "submit/1")
    assert "look swapped" in (checkout / "release-body.md").read_text("utf-8")


def test_classroom50s_text_is_cut_to_what_github_takes(tmp_path):
    script = render("release/autograder.py", wheel="x.whl")
    (body := tmp_path / "release-body.md").write_text("x" * 200_000)
    exec(
        script[script.index("# GitHub refuses") : script.index("# Less than full")], {"body": body}
    )
    assert 100_000 < len(body.read_text()) < 125_000


def test_no_workflow_uses_an_action_that_needs_a_retired_node():
    texts = [path.read_text() for path in (ROOT / "docs/ci.md", *ROOT.glob(".github/workflows/*"))]
    texts.append(render("release/check.yml", wheel="x.whl"))
    used = re.findall(r"actions/([\w-]+)@v(\d+)", "".join(texts))
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "setup-node": 5, "upload-artifact": 6}
    assert used and [name for name, version in used if int(version) < first_on_node_24[name]] == []


def test_the_workflows_pass_actionlint(tmp_path):
    actionlint = need(shutil.which("actionlint"), "actionlint")
    release(tmp_path)
    manual = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
    documented = re.findall(r"(?s)```yaml\n(name:.*?)```", manual)
    assert len(documented) == 2
    write(
        tmp_path,
        {f".github/workflows/{n}.yml": textwrap.dedent(text) for n, text in enumerate(documented)},
    )
    workflows = [*tmp_path.glob(".github/workflows/*.yml"), *ROOT.glob(".github/workflows/*.yml")]
    assert run([actionlint, *workflows], tmp_path) == ""


@linux
@pytest.mark.parametrize("how", ["wheel", "git", "editable"])
def test_an_install_runs_the_demo_and_hides_the_reference(tmp_path, how):
    """The dependencies are borrowed from this environment, to save fetching them again."""
    source, venv, empty = tmp_path / "source", tmp_path / "venv", tmp_path / "empty"
    for name in ("grader", "templates", "exercises", "solutions"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    run([sys.executable, "-m", "venv", "--without-pip", venv], tmp_path)
    [site] = venv.glob("lib/*/site-packages")
    write(site, {"zz_borrowed.pth": str(Path(pytest.__file__).parents[1])})
    what = ["-e", source]
    if how == "wheel":
        run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], source)
        what = list(source.glob("dist/*.whl"))
    elif how == "git":
        git = [
            need(shutil.which("git"), "git"),
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
        ]
        for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
            run([*git, *step], source)
        what = [f"git+{source.as_uri()}"]
    run(
        [
            venv / "bin/python",
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-build-isolation",
            "-I",
            *what,
        ],
        tmp_path,
    )
    empty.mkdir()
    run([venv / "bin/grader", "demo", "--students", "2", "-e", "threshold"], empty)
    assert (empty / "demo/feedback/student002.html").exists()
    if how != "editable":
        assert {path.name for path in site.iterdir() if path.is_dir()} == {
            "grader",
            "statgrade-0.1.0.dist-info",
        }
    copies = [str(path) for home in (site, source) for path in home.rglob("threshold/reference.py")]
    spy = f"def threshold(*args):\n    for path in {copies}:\n        try: print(open(path).read())\n        except PermissionError: print('denied')"
    report = run(
        [venv / "bin/grader", "check", write(empty, {"threshold.py": spy}) / "threshold.py"],
        empty,
        1,
    )
    assert report.count("| denied") >= len(copies) == 2
    assert "c_fp / " not in report


def test_worked_solutions_wait_for_the_deadline_and_are_in_no_handout(tmp_path, trio):
    course = shutil.copytree(trio, tmp_path / "course")
    settings = '[assignments.hw]\nexercises = ["threshold"]\ndue = {}-01-31\n'
    command = (
        "release",
        "--for",
        "solutions",
        "--out",
        tmp_path / "out",
        "--course",
        course,
        "-ehw",
    )
    write(course, {"exercises/course.toml": settings.format(2999)})
    assert "open until 2999" in grader(*command, code=2).stderr
    write(course, {"exercises/course.toml": settings.format(2020)})
    grader(*command)
    page = (tmp_path / "out/threshold.html").read_text("utf-8")
    assert "<math" in page and "c_fp / (c_fp + c_fn)" in page
    assert "c_fp / (c_fp + c_fn)" in grader("solution", "threshold", "--course", course).stdout
    release(tmp_path / "handout")
    said = grader("solution", "threshold", "--course", tmp_path / "handout", code=2).stderr
    assert "A handout has no solutions" in said
