"""Copies come to light, and what anyone might write does not."""

import json

import pytest
from browsing import assert_accessible, assert_fits_a_phone
from downloads import notebook, write_folder
from marking import Marking, essay, sit_down
from support import grader, tiny_course

pytestmark = pytest.mark.slow

ORIGINAL = """
def f(x):
    total, steps = 0, []
    for i in range(len(str(x)) + 1):
        if i % 2 == 0 and x > -1000:
            total += x * (i + 1) // (i + 1)
        else:
            steps.append(total - min(i, 3))
    last = steps[-1] if steps else 0
    return max(2 * x, last - abs(total) * 7)
"""
DISGUISED = '''
def unused(a):
    return a ** 3

def f(value):
    """Doubles it."""
    seen = list()
    junk = value + 17
    acc = 0
    k = 0
    while k < 1 + len(str(value)):  # go through it
        if not (-1000 < value and k % 2 == 0):
            gap = min(k, 3)
            seen = seen + [acc - gap]
        else:
            acc = acc + (k + 1) * value // (1 + k)
        k += 1
    if False:
        print(junk)
    if len(seen) > 0:
        end = seen[-1]
    else:
        end = 0
    answer = max(value * 2, end - 7 * abs(acc))
    return answer
'''
OBVIOUS = ("2 * {x}", "{x} * 2", "{x} + {x}", "sum([{x}, {x}])")
PROSE = (
    "Doubling behaves like laying a second plank beside the first one on a jetty, because whatever "
    "length the carpenter measured out earlier simply turns up again, and nothing about the tide, "
    "the timber or the weather that morning has any bearing on the finished span at all."
)


def honest(count=20):
    return {
        f"s{n}/double.py": f"def f(v{n}):\n    return {OBVIOUS[n % 4].format(x=f'v{n}')}\n"
        for n in range(count)
    }


@pytest.fixture
def pairs(tmp_path):
    course = tiny_course(tmp_path / "course", "def test_f(student):\n    assert student.f(3) == 6")

    def pairs(files, *options, out="out"):
        grader(
            "grade",
            write_folder(tmp_path / f"{out}.in", files),
            "--out",
            tmp_path / out,
            "--course",
            course,
            "-j1",
        )
        before = (tmp_path / out / "gradebook.sqlite").read_bytes()
        found = json.loads(grader("similar", tmp_path / out, "--format", "json", *options).stdout)[
            "pairs"
        ]
        assert (tmp_path / out / "gradebook.sqlite").read_bytes() == before
        return {tuple(pair["students"]): " ".join(pair["reasons"]) for pair in found}

    return pairs


def test_a_disguised_copy_is_found_among_obvious_answers(pairs):
    found = pairs(honest(40) | {"ada/double.py": ORIGINAL, "bo/double.ipynb": notebook(DISGUISED)})
    assert found == {("ada", "bo"): "They share code that is rare in this class: f (100%)."}


def test_what_much_of_the_class_has_is_no_evidence(pairs):
    assert not pairs(honest() | {f"t{n}/double.py": ORIGINAL for n in range(20)})


def test_another_exercises_solution_is_no_evidence(pairs, tmp_path):
    solved = ORIGINAL.replace("def f(", "def g(")
    files = {
        "exercises/two/other.py": '"""Other"""\ndef g(x): ...',
        "solutions/two/other/reference.py": solved,
    }
    files["solutions/two/other/test_other.py"] = (
        "def test_g(student):\n    assert student.g(3) == 6"
    )
    write_folder(tmp_path / "course", files)
    reused = solved.replace("def g(", "def tool(") + "def f(x):\n    return tool(x)\n"
    assert not pairs(honest(40) | {"ada/double.py": reused, "bo/double.py": reused + "\n"})


def test_prose_and_unusual_wrong_values_are_compared(pairs):
    code = "def f(x):\n    return 2 * x"
    files = {
        "ada/double.ipynb": notebook(code, f"md:{PROSE}"),
        "bo/double.ipynb": notebook("md:I think that " + PROSE.replace("jetty", "pier"), code),
        "cy/double.py": "def f(x):\n    return 41.27",
        "di/double.py": "def f(x):\n    return x * x + 32.27",
        "ed/double.py": "def f(x):\n    return 0",
        "fay/double.py": "def f(x):\n    return 0",
    }
    found = pairs(honest() | files)
    assert found.keys() == {("ada", "bo"), ("cy", "di")}
    assert "wording" in found["ada", "bo"] and "same wrong value" in found["cy", "di"]


def test_an_earlier_wording_of_the_statement_is_no_evidence(pairs):
    old = {f"{who}/double.py": f'"""{PROSE}"""\ndef f(x):\n    return 2 * x' for who in ("a", "b")}
    assert not pairs(honest() | old)


def test_a_helper_of_an_earlier_stub_is_no_evidence(pairs, tmp_path):
    helper = ORIGINAL.replace("def f(", "def tool(")
    stub = tmp_path / "course/exercises/one/double.py"
    plain = stub.read_text("utf-8")
    stub.write_text(plain + helper, "utf-8")
    pairs(honest(2))
    stub.write_text(plain, "utf-8")
    kept = helper + "def f(x):\n    return tool(x)\n"
    assert not pairs(honest(40) | {"ada/double.py": kept, "bo/double.py": kept + "\n"})


def test_an_editors_greeting_is_no_evidence(pairs):
    code = f"# {PROSE}\ndef f(x):\n    return 2 * x"
    assert not pairs(honest() | {"a/double.py": code, "b/double.py": code})


def test_teammates_are_left_out_and_an_earlier_term_is_compared(pairs, tmp_path):
    team = "submission_1:\n  :submitters:\n  - :email: ada\n  - :email: bo\n"
    assert not pairs(
        {"submission_1/double.py": ORIGINAL, "submission_metadata.yml": team}, out="old"
    )
    found = pairs(honest() | {"cy/double.py": DISGUISED}, "--earlier", tmp_path / "old")
    assert list(found) == [("cy", "earlier:ada")]


def test_the_desk_shows_a_pair_side_by_side_and_decides_for_the_class(tmp_path, page):
    marking = Marking(tmp_path)
    marking.hand_in(
        ada=essay(f"{PROSE} {PROSE[::-1]} <b>x</b>"), cy=essay(f"Well. {PROSE} {PROSE[::-1]}")
    )
    with marking.served() as desk:
        sit_down(page, desk.address).click("text=Similar work")
        page.click("#pairs a")
        assert [PROSE in text for text in page.locator("mark").all_inner_texts()] == [True, True]
        assert "<b>x</b>" in page.inner_text("main")
        assert_accessible(page)
        assert_fits_a_phone(page)
        sit_down(page, desk.address + "class/")
        assert_accessible(page)
        assert_fits_a_phone(page)
        page.select_option("[name=check]", "essay/test_why")
        page.click("text=Decide >> nth=-1")
        marking.assert_everywhere([5, 5, 5, 5])
        page.click("text=Withdraw >> nth=0")
        marking.assert_everywhere(["review", "review", "review", 1])
        page.fill("#extending [name=text]", "2 days")
        for index in (1, 2):
            page.check(f"#extending [name=students] >> nth={index}")
        page.click("text=Grant it")
        marking.assert_told("bo", "You have an extension of 2 days")
        assert "extension" in marking.feedback("ada") and "extension" not in marking.feedback("cy")
