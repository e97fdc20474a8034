"""An imported exercise's files of checks."""

import ast
import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from grader.importing.history import MasterStep
from grader.importing.master import Master, Test
from grader.importing.preamble import Trust
from grader.importing.translate import Translator
from grader.reports.rendering import render

_TOOLS = ("assert_close", "assert_credit", "assert_shows", "names_of", "type_of")
_OPENING_COMMENT = re.compile(r"\s*#+ *(\w.{5,70})\n")
_OPENING_DOCSTRING = re.compile(r'\s*""" *(\w.{5,90}?) *"""\n')
_FIXTURES = {"reference": r"cell\(reference\)", "tmp_path": r"\(tmp_path /|, tmp_path\)"}
_LIBRARIES = {
    "ast.literal_eval(text)": "import ast",
    "numpy.set_printoptions(": "import numpy",
    "copy.deepcopy(": "import copy",
    "shutil.copy(": "import shutil",
    "Path(__file__)": "from pathlib import Path",
}


class Draft(NamedTuple):
    """A check that is to be written."""

    name: str
    title: str
    tests: tuple[Test, ...]  # all must pass
    points: float

    @property
    def hidden(self) -> bool:
        return any(test.hidden for test in self.tests)


def drafts(master: Master) -> list[Draft]:
    found: list[Draft] = []
    for question in dict.fromkeys(test.question for test in master.tests):
        tests = [test for test in master.tests if test.question == question]
        is_joint = question in master.all_or_nothing and len(tests) > 1
        for number, test in enumerate(tests, 1):
            points = 0 if is_joint else test.points
            found.append(Draft(_name(test.name, found), _title(test, number), (test,), points))
        if is_joint:
            points = sum(test.points for test in tests)
            name = _name(f"{question}_all", found)
            found.append(Draft(name, "Every test of this question", tuple(tests), points))
    return found


def check_file(
    master: Master,
    checks: list[Draft],
    translate: Translator,
    trusts: Mapping[str, Trust],
    *,
    hidden: bool,
) -> str:
    """`trusts` has one for each test, by its name."""
    written = []
    shared: dict[str, MasterStep] = {}
    for draft in (draft for draft in checks if draft.hidden == hidden):
        bodies = [translate(test, trusts[test.name]) for test in draft.tests]
        shared |= {step.text: step for body in bodies for step in body.shared}
        code = bodies[0].code if len(bodies) == 1 else _in_turn([body.code for body in bodies])
        options = {
            "in_place": any(trusts[test.name].shares for test in draft.tests),
            "advice": "" if hidden else draft.tests[0].advice,
        }
        written.append(
            {
                "draft": draft,
                "code": textwrap.indent(code.strip() or "pass", "    "),
                "fixtures": [name for name, use in _FIXTURES.items() if re.search(use, code)],
                "options": ", ".join(f"{key}={value!r}" for key, value in options.items() if value),
            }
        )
    code = "\n".join(str(check["code"]) for check in written)
    imports = [line for use, line in _LIBRARIES.items() if use in code]
    return render(
        "imported/checks.py",
        hidden=hidden,
        imports=imports + [text for text, step in shared.items() if step.is_import],
        tools=[name for name in _TOOLS if f"{name}(" in code],
        definitions=[text for text, step in shared.items() if not step.is_import],
        checks=written,
        manual=[]
        if hidden
        else [(_name(f"{one.question}_by_hand", []), one) for one in master.manual],
    )


def _in_turn(codes: list[str]) -> str:
    """Each in a function of its own, so that they share no names."""
    parts = []
    for number, code in enumerate(codes, 1):
        body = textwrap.indent(code.strip() or "pass", "    ")
        parts.append(f"def part_{number}():\n{body}\n\npart_{number}()")
    return "\n\n".join(parts)


def _name(name: str, taken: list[Draft]) -> str:
    name = "test_" + re.sub(r"\W+", "_", name, flags=re.ASCII).removeprefix("test_")
    while any(draft.name == name for draft in taken):
        name += "_"
    return name


def _title(test: Test, number: int) -> str:
    """Students see every title, so a hidden test's says nothing about it."""
    if test.hidden:
        return f"Hidden test {number}"
    comment = _OPENING_COMMENT.match(test.source) or _OPENING_DOCSTRING.match(test.source)
    if comment and not _is_python(comment[1]):
        return re.sub(r'["\\]', "'", comment[1].strip())
    return f"Test {number}"


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
