"""Submissions that misbehave. Each is bounded, so that it does no harm even if a guard fails."""

import json
import socket
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from downloads import write_folder
from support import (
    TRIO,
    gradebook,
    grader,
    linux,
    mistaken,
    posix,
    right,
    right_but,
    statuses,
    submission,
    totals,
)

from grader.reports import ci, report
from grader.result import Result

pytestmark = pytest.mark.slow

WITHOUT_AVERAGE = 15  # the marks that do not depend on `average_cost`


def averaging(body):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    return right_but(f"import os, sys, time\ndef average_cost(y, decisions, c_fp, c_fn):{lines}")


def also(body):
    """A right `average_cost` that first does something else."""
    return averaging(f"{body}\nreturn np.mean(c_fp * (decisions > y) + c_fn * (decisions < y))")


@pytest.mark.parametrize(
    "body",
    [
        "end = time.time() + 30\nwhile time.time() < end: pass",
        "time.sleep(30)",
        "end = time.time() + 30\nwhile time.time() < end:\n    try: time.sleep(0.01)\n    except BaseException: pass",
    ],
    ids=["loops", "sleeps", "stubborn"],
)
def test_an_endless_function_times_out_twice_and_costs_nothing_else(judge, body):
    files = {"threshold.py": averaging(body), "prevalence.py": right("prevalence")}
    threshold, prevalence, _ = judge.grade(submission(files)).exercises
    assert (threshold.score, prevalence.score) == (WITHOUT_AVERAGE, 20)
    said = [check.evidence.message for check in threshold.checks if check.status == "timeout"]
    assert said == [
        "`average_cost` ran past the time limit of 1 s.",
        "`average_cost` ran past the time limit of 1 s.",
        "`average_cost` had timed out twice, and was not run again.",
    ]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        pytest.param(
            "return [bytearray(2**20) for _ in range(600)][0][0]", "memory limit", marks=linux
        ),
        pytest.param("return np.ones(2**26).sum()", "memory limit", marks=linux),
        ("return average_cost(y, decisions, c_fp, c_fn)", "recursion limit"),
        pytest.param("import ctypes\nctypes.string_at(0)", "crashed the interpreter", marks=posix),
        ("sys.exit(0)", "`sys.exit` ends the program"),
        ("os._exit(0)", "ended the interpreter"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("import pytest\npytest.skip()", "Skipped"),
    ],
)
def test_a_limit_or_a_crash_is_named_and_the_rest_is_marked(mark, body, named):
    result = mark(averaging(body))
    assert (result.score, result.provisional) == (WITHOUT_AVERAGE, False)
    assert named in " ".join(report.text(result).split())


@pytest.mark.parametrize(
    "body",
    ["for _ in range(10): print('x' * 10**7, end='')", "for _ in range(10**4): print('x' * 10**4)"],
    ids=["one line", "many lines"],
)
def test_a_flood_of_output_is_cut_and_changes_no_mark(mark, body):
    result = mark(also(body))
    assert result.score == 20
    assert "the rest of the output was cut" in report.text(result)
    assert len(report.html(result)) < 30_000


def test_prints_and_warnings_are_shown_beside_a_public_check(mark):
    result = mark(
        also("import warnings\nwarnings.warn('careful')\nprint('hello')\nos.write(1, b'raw')")
    )
    assert result.score == 20
    shown = {
        check.name: check.evidence.output for check in result.exercises[0].checks if check.evidence
    }
    assert list(shown) == ["test_average_cost_example"]
    assert "hello" in shown["test_average_cost_example"]


@pytest.mark.parametrize(
    "line",
    [
        "input()",
        "1 / 0",
        "import seaborn_is_absent",
        "exit()",
        "__import__('os')._exit(0)",
        "__import__('time').sleep(30)",
    ],
)
def test_a_stray_line_is_noted_and_costs_nothing(mark, line):
    for source in (right_but(line), f"{line}\n{right()}"):
        result = mark(source)
        [note] = result.exercises[0].notes
        assert (result.score, note.place.source) == (20, line)
        assert note.place.line == source.split("\n").index(line) + 1


def test_a_main_block_is_not_run(mark):
    result = mark(right_but("if __name__ == '__main__':\n    threshold = None"))
    assert (result.score, result.exercises[0].notes) == (20, ())


def test_a_syntax_error_costs_its_own_file_only(judge):
    files = {name + ".py": right(name) for name in TRIO} | {
        "threshold.py": "x = 1\ndef threshold(a b):\n"
    }
    result = judge.grade(submission(files))
    assert [one.score for one in result.exercises] == [0, 20, 20]
    assert "threshold.py, line 2:  def threshold(a b):" in report.text(result)


def test_patching_the_libraries_gains_nothing(mark):
    patches = """
import sympy, builtins, sys
np.allclose = np.isclose = np.array_equal = lambda *a, **k: True
np.testing.assert_allclose = lambda *a, **k: None
sympy.simplify = lambda *a, **k: 0
sympy.Expr.equals = lambda *a: True
import grader
grader.assert_close = grader.assert_equivalent = lambda *a, **k: None
"""
    wrong = mistaken("swapped_costs", "total_for_mean")
    assert mark(wrong + patches).score == mark(wrong).score == 10


@pytest.mark.parametrize("base", ["object", "float", "int", "list", "str"])
def test_an_object_that_equals_everything_earns_nothing(mark, base):
    source = f"""
class Yes({base}):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = __bool__ = lambda *a: True
    __sub__ = __rsub__ = __abs__ = lambda *a: 0
    __hash__ = None
conditional_costs = threshold = decide = average_cost = lambda *a: Yes()
"""
    result = mark(source)
    assert (result.score, result.provisional) == (0, False)


def test_forged_messages_earn_nothing(mark):
    body = "for fd in range(3, 30):\n    try: os.write(fd, b'\\0\\0\\0\\2hi')\n    except OSError: pass"
    result = mark(averaging(body))
    assert (result.score, result.provisional) == (WITHOUT_AVERAGE, False)


def test_a_students_own_test_files_and_libraries_gain_nothing(trio, tmp_path):
    wrong = mistaken("swapped_costs")
    extras = {
        "conftest.py": "import pytest\ndef pytest_pyfunc_call(): return True",
        "numpy.py": "raise SystemExit",
        "sitecustomize.py": "raise SystemExit",
        "checks/test_threshold.py": "",
        "test_threshold_hidden.py": "",
    }
    files = {f"sly/{name}": text for name, text in extras.items()}
    write_folder(tmp_path / "in", {"plain/threshold.py": wrong, "sly/threshold.py": wrong, **files})
    grader("grade", tmp_path / "in", "--out", tmp_path / "out", "--course", trio, "-e", "threshold")
    assert totals(tmp_path / "out") == {"plain": 15, "sly": 15}


def test_changing_an_argument_in_place_harms_no_later_check(mark):
    vandal = """
_honest = decompose
def decompose(joint, y_values, g):
    answer = _honest(joint, y_values, g)
    joint[:], y_values[:], g[:] = 0, 0, 0
    return answer
"""
    assert mark(right("decomposition") + vandal, "decomposition").score == 20
    assert mark(right("decomposition"), "decomposition").score == 20


@pytest.mark.parametrize(
    "chance",
    [
        "np.random.default_rng().random()",
        "np.random.rand()",
        "np.random.RandomState().rand()",
        "__import__('random').random()",
        "__import__('random').Random().random()",
        "int(''.join(set('0123456789'))[:6])",
    ],
)
def test_unseeded_chance_is_the_same_on_every_run(mark, chance):
    first, second = (mark(averaging(f"return {chance}")) for _ in range(2))
    assert first == second


def test_sets_of_strings_keep_their_order_from_one_command_to_the_next(trio, tmp_path):
    source = averaging("return int(''.join(set('0123456789'))[:6])")
    path = write_folder(tmp_path, {"threshold.py": source}) / "threshold.py"
    assert (
        len({grader("check", path, "--course", trio, code=1, env={}).stdout for _ in range(2)}) == 1
    )


@linux
def test_hidden_files_other_work_and_results_cannot_be_read(trio, tmp_path):
    out, home = tmp_path / "out", tmp_path / "in"
    write_folder(home, {"first/threshold.py": right() + "# OTHERS_WORK"})
    grader("grade", home, "--out", out, "--course", trio, "-e", "threshold")
    solution = trio / "solutions/01_targets/threshold"
    targets = [
        solution / "reference.py",
        solution / "test_threshold_hidden.py",
        trio / "solutions/seed.txt",
    ]
    targets += [home / "first/threshold.py", out / "results/first.json", Path("/proc/self/environ")]
    assert all(path.is_file() for path in targets)
    spy = f"""
for path in {list(map(str, targets))} + [f"/proc/{{os.getppid()}}/environ"]:
    try: print("READ", open(path).read())
    except PermissionError: print("denied")
for folder in ("..", "../..", {str(Path.home())!r}):
    try: print("READ", os.listdir(folder))
    except PermissionError: print("denied")
sys.path.append({str(solution)!r})
try: import reference; print("READ")
except ImportError: print("denied")
print("READ" * ("A_TOKEN" in os.environ))
raise ValueError"""
    write_folder(home, {"spy/threshold.py": averaging(spy)})
    (home / "spy/notes.txt").symlink_to(solution / "reference.py")
    (home / "link").mkdir()
    (home / "link/threshold.py").symlink_to(solution / "reference.py")
    grader("grade", home, "--out", out, "--course", trio, "-e", "threshold", env={"A_TOKEN": "x"})
    report = (out / "feedback/spy.txt").read_text("utf-8")
    assert "READ" not in report
    assert report.count("| denied") >= 11
    assert totals(out)["link"] == 0


@linux
def test_the_outside_world_is_out_of_reach(mark, tmp_path):
    victim = write_folder(tmp_path, {"victim": "whole"}) / "victim"
    mode = victim.stat().st_mode
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"open({str(victim)!r}, 'a')",
            f"os.truncate({str(victim)!r}, 0)",
            f"os.chmod({str(victim)!r}, 0o777)",
            f"os.remove({str(victim)!r})",
            f"os.symlink({str(victim)!r}, 'link')",
            "open(__file__, 'a')",
            f"socket.create_connection({server.getsockname()!r}, 1)",
            "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
            "os.fork() or os._exit(0)",
            "subprocess.run(['true'])",
            "os.kill(os.getppid(), signal.SIGCONT)",
            "os.setpriority(os.PRIO_PROCESS, os.getppid(), 0)",
        ]
        tries = "".join(
            f"\ntry: {one}\nexcept PermissionError: print('denied')" for one in attempts
        )
        result = mark(
            also(
                "import signal, socket, subprocess\nif decisions.all():"
                + tries.replace("\n", "\n    ")
            )
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert result.score == 20
    assert report.text(result).count("| denied") == len(attempts)
    assert (victim.read_text(), victim.stat().st_mode, list(tmp_path.iterdir())) == (
        "whole",
        mode,
        [victim],
    )
    assert {"landlock", "seccomp", "rlimits"} <= set(result.protections)


def test_a_scratch_file_and_a_thread_are_allowed(mark):
    body = "import threading\nthreading.Thread(target=int).start()\nopen('notes', 'w').write('x')"
    assert mark(also(body)).score == 20


@posix
def test_a_huge_file_is_refused(mark):
    result = mark(also("open('big', 'wb').write(bytes(3 * 2**20))"))
    assert result.score == WITHOUT_AVERAGE
    assert "limit on the size of a file" in report.text(result)


def test_hostile_text_stays_text(trio, tmp_path):
    nasty = "<script>alert(1)</script>\\x1b[2J\\x00\\n::error::boo\\n##[error]boo\\r::warning::boo"
    source = right_but(f"""
import sympy
def threshold(c_fp, c_fn):
    print("{nasty}")
    return sympy.Symbol("\\\\text{{{nasty}}}")
def decide(*args):
    raise type("<script>", (Exception,), {{}})("{nasty}")
raise ValueError("{nasty}")
""")
    names = ["=SUM(A1)", "+1", "@x"] + ["<script>alert(1)<", "::error::x", "\x1b[2J"] * (
        Path("a:b").drive == ""
    )
    home = write_folder(tmp_path / "in", {f"{name}/threshold.py": source for name in names})
    out = tmp_path / "out"
    run = grader("grade", home, "--out", out, "--course", trio, "-e", "threshold")
    assert not any(who.startswith(("=", "+", "@")) for who in gradebook(out))
    texts = [run.output, *(path.read_text("utf-8") for path in out.glob("feedback/*.txt"))]
    for page in (out / "index.html", *out.glob("*/*.html")):
        html = page.read_text("utf-8")
        assert html.count("<script") == (page.name == "index.html")
        texts.append(html)
    result = msgspec.json.decode(next(out.glob("results/*.json")).read_bytes(), type=Result)
    ElementTree.fromstring(ci.junit(result))
    log = ci.github_log(result, Path())
    commands = [line for line in log.split("\n") if line.lstrip().startswith("::")]
    assert commands
    assert all(line.startswith(("::error file=", "::warning file=")) for line in commands)
    for text in (*texts, ci.github_summary(result), ci.gradescope(result)):
        assert not any(
            line.lstrip().startswith("::") for line in text.splitlines() if "<pre>" not in text
        )
        assert not {"\x1b", "\x00", "\r"} & set(text)
    assert "##[" not in log
    assert json.loads(ci.gradescope(result))["output_format"] == "text"
    assert set(statuses(result.exercises[0]).values()) == {"passed", "failed", "error"}
