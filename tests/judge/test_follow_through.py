import ast
import copy
import json

import pytest
from support import BUILT_IN, mistaken, right_but, said, statuses, verdicts

from grader.authoring.mutate import mutants
from grader.course import answers
from grader.engine import Detail, Judge
from grader.reports import ci
from grader.submissions.notebook import from_source

pytestmark = pytest.mark.slow

STUB = '''"""Chain"""
def g(x):
    raise NotImplementedError
def f(x):
    raise NotImplementedError
'''
REFERENCE = "def g(x):\n    return 3 * x\ndef f(x):\n    return g(x) + 1\n"
CHECKS = """
def test_g(student, reference, rng):
    x = rng.random()
    assert_close(student.g(x), reference.g(x))

def test_f(student, reference, rng):
    x = rng.random()
    assert_close(student.f(x), reference.f(x))

def test_both(student, rng):
    x = rng.random()
    assert_close(student.g(x) + student.f(x), 6 * x + 1)
"""


def chain(g, f="g(x) + 1"):
    return f"def g(x):\n    {g}\ndef f(x):\n    return {f}\n"


def functions(source):
    return {one.name: one for one in ast.parse(source).body if isinstance(one, ast.FunctionDef)}


def names_in(function):
    return {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}


def called_by_others(exercise):
    own = functions(exercise.reference.read_text("utf-8"))
    used = set().union(*(names_in(one) - {name} for name, one in own.items()))
    return sorted(used & answers.blank_functions(exercise.source))


def slips_in(exercise, name):
    """The reference, with this function alone made wrong."""
    reference = exercise.reference.read_text("utf-8")
    for path in exercise.mistakes:
        if answers.defined(path) == {name} and path.stem != "always_half":  # it is no attempt
            yield answers.overlay(exercise, path)
    for mutant in mutants(reference, exercise.source):
        if ast.dump(functions(mutant.source)[name]) != ast.dump(functions(reference)[name]):
            yield mutant.source


def with_a_right_copy(source, name, reference):
    """Every other function calls a right copy of this one."""
    module = ast.parse(source)
    right = copy.deepcopy(functions(reference)[name])
    right.name = "right_copy"
    for statement in [right, *module.body]:
        for node in ast.walk(statement) if getattr(statement, "name", "") != name else ():
            if isinstance(node, ast.Name) and node.id == name:
                node.id = "right_copy"
    return f"{ast.unparse(module)}\n{ast.unparse(right)}"


@pytest.mark.parametrize(
    "exercise", list(filter(called_by_others, BUILT_IN.exercises)), ids=lambda one: one.name
)
def test_a_slip_costs_what_it_would_if_its_callers_had_a_right_copy(exercise, launcher):
    judge = Judge(BUILT_IN, [exercise], launcher)
    judge.known(exercise).traces_for = lambda failed: []

    def marked(source):
        [result] = judge.grade(
            from_source(exercise.name, source), Detail(has_lines=False)
        ).exercises
        return result

    reference = exercise.reference.read_text("utf-8")
    for name in called_by_others(exercise):
        slip = next(slips_in(exercise, name))
        alone, followed = marked(with_a_right_copy(slip, name, reference)), marked(slip)
        assert alone.score < alone.max_score
        assert (name, followed.score) == (name, alone.score)
        assert {one.function for one in followed.clues} <= {name}


def test_only_the_wrong_function_is_charged_and_blamed(mark):
    result = mark(mistaken("swapped_costs"))
    [exercise] = result.exercises
    assert [one.function for one in exercise.mistakes] == ["threshold"]
    assert {one.function for one in exercise.checks if one.status != "passed"} == {"threshold"}
    assert {one.follows for one in exercise.checks if "decide" in one.name} == {("threshold",)}
    assert "given a right `threshold`" in said(result)


def test_who_earns_follow_through(graded):
    results = graded(
        CHECKS,
        REFERENCE,
        chain("return 2 * x"),
        chain("return x / 0"),
        chain("return 2 * x", "g(x) + 2"),
        chain("raise NotImplementedError"),
        chain("pass"),
        chain("return 0"),
        chain("return f(x) - 1 if x > 5 else x"),
        chain("return 2 * x", "3 * x + 1"),
        stub=STUB,
    )
    assert verdicts(results) == [
        "failed passed failed",
        "error error error",
        "failed failed failed",
        "missing missing missing",
        "failed error error",
        "failed failed failed",
        "failed failed failed",
        "failed passed failed",
    ]
    follows = [result.exercises[0].checks[1].follows for result in results]
    assert follows == [("g",), (), (), (), (), (), (), ()]
    assert [one.function for one in results[0].exercises[0].checks] == ["g", "", "g"]


def test_no_wrong_function_earns_its_own_marks_from_the_loan(graded):
    sly = """
        def g(x, depth=[]):
            if depth or globals()["g"] is not mine:
                return globals()["g"](x)
            return 2 * x
        mine = g
        def f(x):
            return g(x) + 1
    """
    recursive = chain("return g(x - 1) + 3 if x > 0 else x")
    assert (
        verdicts(graded(CHECKS, REFERENCE, sly, recursive, stub=STUB))
        == ["failed passed failed"] * 2
    )


def test_it_can_be_turned_off(graded):
    for settings in ("follow_through = false", "[exercises.double]\nfollow_through = false"):
        [result] = graded(CHECKS, REFERENCE, chain("return 2 * x"), stub=STUB, settings=settings)
        assert verdicts([result]) == ["failed failed failed"]
        assert [one.function for one in result.exercises[0].clues] == ["g"]


def test_a_variable_is_charged_once(graded):
    checks = "".join(
        f"def test_{name}(student, reference):\n    assert_close(student.{name}, reference.{name})\n"
        for name in ("mean", "spread", "score")
    )
    steps = "xs = [1, 2, 6]\nmean = {}\nspread = max(xs) - mean\nscore = {}\n"
    results = graded(
        checks,
        steps.format("sum(xs) / 3", "spread * 2"),
        steps.format("sum(xs) / 2", "spread * 2"),
        steps.format("sum(xs) / 2", "spread * 3"),
        steps.format("sum(xs) / 2", "3.0"),
        steps.format("...", "spread * 2"),
        steps.format("sum(xs) / 2", "spread * 2").replace("\n", "; "),
        steps.format("sum(xs) / 2", "spread * 2").replace(
            "spread =", "mean = sum(xs) / 2\nspread ="
        ),
        stub='"""Steps"""\nxs = [1, 2, 6]\nmean = ...\nspread = ...\nscore = ...\n',
    )
    assert verdicts(results) == [
        "failed passed passed",
        "failed passed failed",
        "failed passed failed",
        "missing missing missing",
        "failed passed passed",
        "failed passed passed",
    ]


def test_nothing_of_the_loan_is_shown(graded):
    reference = REFERENCE.replace("return 3 * x", "print('MARKER')\n    return 3 * x  # MARKER")
    nosy = """
        def g(x):
            return 2 * x
        def f(x):
            print(g(12345), g.__code__.co_consts, g.__closure__)
            if g(1) == 3 and {fails}:
                raise ValueError(g(12345))
            return g(x) + 1
    """
    results = graded(CHECKS, reference, *(nosy.format(fails=one) for one in (0, 1)), stub=STUB)
    assert verdicts(results) == ["failed passed failed", "failed review failed"]
    for result in results:
        assert "MARKER" not in repr(result)
        assert "37035" not in repr(result)


def test_a_function_that_is_itself_wrong_too_gets_its_own_diagnosis(mark):
    both = mistaken("swapped_costs", "reversed_inequality")
    [exercise] = mark(both).exercises
    assert {one.id for one in exercise.mistakes} == {"swapped_costs", "reversed_inequality"}
    assert statuses(exercise)["test_decide"] == "failed"


def test_a_caller_of_an_unwritten_function_says_so(mark):
    result = mark(right_but("def threshold(c_fp, c_fn):\n    raise NotImplementedError"))
    assert "`decide` needs `threshold`, which is not written yet" in said(result)


@pytest.mark.parametrize(
    "answer",
    [
        "more = lambda x: g(x) + 1\ndef g(x):\n    return 2 * x\ndef f(x):\n    return more(x)",
        "def g(y):\n    return 2 * y\ndef f(x):\n    return g(y=x) + 1",
        "try:\n    def g(x):\n        return 2 * x\nexcept ValueError:\n    pass\ndef f(x):\n    return g(x) + 1",
        "def g(x):\n    return min(2 * x, 1e300)\ndef f(x):\n    return g(x) + 1",
    ],
    ids=["lambda", "keyword", "try", "huge constant"],
)
def test_however_it_is_written(graded, answer):
    assert verdicts(graded(CHECKS, REFERENCE, answer, stub=STUB)) == ["failed passed failed"]


def checks_of(*names):
    return "".join(
        f"def test_{name}(student, reference):\n    for x in ([1, 2, 6], [4, 5, 30]):\n"
        f"        assert_close(student.{name}(x), reference.{name}(x))\n"
        for name in names
    )


MOMENTS = """
def mean(x): return sum(x) / len(x)
def var(x): return mean([v * v for v in x]) - mean(x) ** 2
def se(x): return (var(x) / len(x)) ** 0.5
"""
PASSED_ON = "".join(
    f"def {name}(x): return summary(x)[{n}]\n" for n, name in enumerate(["mean", "var", "se"])
)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("def summary(x): return 0\n" + PASSED_ON, "error error error failed"),
        ("def summary(x): return 0, 0, 0\n" + PASSED_ON, "failed failed failed failed"),
        (
            MOMENTS.replace(
                "def mean(x): return sum(x) / len(x)",
                "def mean(x, power=1): return sum(v**power for v in x) / (len(x) - 1)",
            ).replace("mean([v * v for v in x])", "mean(x, 2)"),
            "failed passed passed missing",
        ),
        (
            "import numpy as np"
            + MOMENTS.replace("sum(x) / len(x)", "np.median(x)").replace(
                "mean([v * v for v in x]) - mean(x) ** 2", "((x - mean(x)) ** 2).mean()"
            ),
            "failed review passed missing",
        ),
        (
            MOMENTS.replace("mean(", "average(").replace("/ len(x)\n", "/ 2\nmean = average\n", 1),
            "failed passed passed missing",
        ),
    ],
)
def test_what_a_wrong_helper_lends(graded, answer, verdict):
    names = ("mean", "var", "se", "summary")
    reference = MOMENTS + "def summary(x): return mean(x), var(x), se(x)\n"
    stub = '"""Moments"""\n' + "".join(
        f"def {name}(x):\n    raise NotImplementedError\n" for name in names
    )
    results = graded(checks_of(*names), reference, answer, stub=stub)
    assert verdicts(results) == [verdict]


def test_a_wrong_variable_is_followed_through_a_change_in_place(graded):
    shift = "def shift(values, by):\n    values[:] = [v - by for v in values]\n"
    source = "x = [1, 2, 6]\nm = {}\n" + shift + "dev = list(x)\nshift(dev, m)\n"
    checks = "def test_m(student): assert student.m == 3\ndef test_dev(student): assert student.dev == [-2, -1, 3]"
    stub = '"""Centre"""\nx = [1, 2, 6]\nm = ...\ndev = ...\n'
    results = graded(checks, source.format("sum(x) / 3"), source.format("sum(x) / 2"), stub=stub)
    assert verdicts(results) == ["failed passed"]


@pytest.mark.parametrize(
    ("mean", "statuses"),
    [
        ("mean = max(xs)", "failed passed"),
        ("mean = float('nan')", "failed failed"),
        ("guess = 1\nmean = guess", "failed failed"),
    ],
)
def test_a_variable_lends_only_if_it_is_worked_out_from_the_data(graded, mean, statuses):
    stub, spread = '"""Mean"""\nxs = [1, 2, 6]\n', "\nspread = 2 * mean + 1\n"
    checks = "def test_mean(student): assert student.mean == 3\ndef test_spread(student): assert student.spread == 7"
    results = graded(
        checks,
        f"{stub}mean = sum(xs) / 3{spread}",
        stub + mean + spread,
        stub=f"{stub}mean = ...\nspread = ...\n",
    )
    assert verdicts(results) == [statuses]


def test_a_slip_in_a_helper_module_is_charged_once_under_either_name(graded):
    work = {
        "mine.py": "def triple(x):\n    return 4 * x\n",
        "double.py": "import mine\ng = mine.triple\ndef f(x):\n    return mine.triple(x) + 1\n",
    }
    [result] = graded(CHECKS, REFERENCE, work, stub=STUB)
    assert statuses(result.exercises[0])["test_f"] in ("passed", "review")


def test_a_wrong_variable_is_followed_under_its_first_name(graded):
    stub = '"""Mean"""\nxs = [1, 2, 6]\n'
    checks = "def test_mean(student): assert student.mean == 3\ndef test_spread(student): assert student.spread == 7"
    source = stub + "avg = {}\nmean = avg\nspread = 2 * avg + 1\n"
    blank = f"{stub}mean = ...\nspread = ...\n"
    results = graded(checks, source.format("sum(xs) / 3"), source.format("max(xs)"), stub=blank)
    assert verdicts(results) == ["failed passed"]


@pytest.mark.parametrize(
    ("work", "verdict"),
    [
        ("mean = avg = max(xs)\nspread = 2 * avg + 1", "failed review"),
        ("t = {}\nt['m'] = max(xs)\nmean = t['m']\nspread = 2 * t['m'] + 1", "failed review"),
        ("avg = max(xs)\nmean = float(avg)\nspread = 2 * avg + 1", "failed review"),
        ("mean = xs[0]\nspread = 2 * xs[0] + 1", "failed failed"),
        ("ys = list(xs)\nmean = max(ys)\nspread = min(ys)", "failed failed"),
        (
            "import numpy as np\nmean = max(xs)\nnp.save('m.npy', mean)\nspread = 2 * np.load('m.npy') + 1",
            "failed passed",
        ),
    ],
)
def test_a_slip_that_is_held_in_another_place_is_not_charged_twice(graded, work, verdict):
    stub = '"""Mean"""\nxs = [1, 2, 6]\n'
    checks = "def test_mean(student): assert student.mean == 3\ndef test_spread(student): assert student.spread == 7"
    reference = f"{stub}mean = sum(xs) / 3\nspread = 2 * mean + 1\n"
    results = graded(checks, reference, stub + work, stub=f"{stub}mean = ...\nspread = ...\n")
    assert verdicts(results) == [verdict]


def test_a_blank_that_is_left_below_an_answer_costs_no_later_one(graded):
    stub = '"""Mean"""\nxs = [1, 2, 6]\n'
    reference = f"{stub}mean = sum(xs) / 3\nspread = 2 * mean + 1\n"
    work = reference.replace("spread", "mean = ...\nspread")
    checks = "def test_spread(student): assert student.spread == 7"
    results = graded(checks, reference, work, stub=f"{stub}mean = ...\nspread = ...\n")
    assert verdicts(results) == ["passed"]


def test_a_slip_in_a_helper_that_an_answer_only_passes_on_to_is_charged_once(graded):
    work = "def times(x):\n    return 4 * x\n" + chain("return times(x)", "times(x) + 1")
    assert verdicts(graded(CHECKS, REFERENCE, work, stub=STUB)) == ["failed passed failed"]


def test_a_blank_that_is_left_below_a_table_costs_no_change_to_that(graded):
    reference = '"""Table"""\nt = {"a": 1}\nt["b"] = 2\n'
    work = reference.replace('t["b"]', 't = ...\nt["b"]')
    checks = "def test_b(student): assert student.t['b'] == 2"
    assert verdicts(graded(checks, reference, work, stub='"""Table"""\nt = ...\n')) == ["passed"]


def test_gradescope_shows_no_follow_through_before_its_time(graded):
    public = "def test_four(student):\n    assert student.f(1) == 4"
    [result] = graded(CHECKS, REFERENCE, chain("return 2 * x"), public=public, stub=STUB)
    report = json.loads(ci.gradescope(result, {"double": "public"}))
    [shown] = [test for test in report["tests"] if "visibility" not in test]
    assert (shown["status"], shown["score"]) == ("failed", 0)
    assert sum(test.get("score", 0) for test in report["tests"]) == report["score"] == 2
