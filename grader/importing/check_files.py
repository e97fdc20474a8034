"""An imported exercise's files of checks."""

import ast
import re
import textwrap
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from grader import __all__ as grader_names
from grader.importing.history import FIXTURES, MasterStep, import_folders
from grader.importing.master import Manual, Master, Test
from grader.importing.preamble import Trust
from grader.importing.translate import Translator
from grader.reports.rendering import render

_OPENING_COMMENT = re.compile(r"\s*#+ *(\w.{5,70})\n")
_OPENING_DOCSTRING = re.compile(r'\s*""" *(\w.{5,90}?) *"""\n')
_ADDED_FIXTURES = {"reference": r"cell\(reference\)", "tmp_path": r"\(tmp_path /|, tmp_path\)"}
_LIBRARIES = {
    "ast.literal_eval(text)": "import ast",
    "numpy.set_printoptions(": "import numpy",
    "copy.deepcopy(": "import copy",
    "shutil.copy(": "import shutil",
    "Path(__file__)": "from pathlib import Path",
    "sys.path.append(": "import sys",
    "os.path.abspath(": "import os",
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
            found.append(
                Draft(_name(test.name, _names(found)), _title(test, number), (test,), points)
            )
        if is_joint:
            points = sum(test.points for test in tests)
            name = _name(f"{question}_all", _names(found))
            found.append(Draft(name, "Every test of this question", tuple(tests), points))
    return found


def manual_checks(master: Master, taken: list[Draft], *, plain: bool) -> dict[str, Manual]:
    """By name. A `plain` one is just its question's."""
    ending = "" if plain else "_by_hand"
    found: dict[str, Manual] = {}
    for one in master.manual:
        found[_name(one.question + ending, [*_names(taken), *found])] = one
    return found


def is_secret(manual: Manual) -> bool:
    return bool(manual.rubric or manual.scheme)


def check_file(
    master: Master,
    checks: list[Draft],
    manual: Mapping[str, Manual],
    translate: Translator,
    trusts: Mapping[str, Trust],
    *,
    hidden: bool,
) -> str:
    """`trusts` has one for each test, by its name."""
    written = []
    shared: dict[str, MasterStep] = {}
    submodules: set[str] = set()
    path = [
        f"sys.path.append(os.path.abspath({folder!r}))"
        for folder in import_folders(master)
        if not (folder.startswith("..") or PurePath(folder).is_absolute())
    ]
    for draft in (draft for draft in checks if draft.hidden == hidden):
        bodies = [translate(test, trusts[test.name]) for test in draft.tests]
        shared |= {step.text: step for body in bodies for step in body.shared}
        submodules.update(*(body.submodules for body in bodies))
        code = bodies[0].code if len(bodies) == 1 else _in_turn([body.code for body in bodies])
        code = "\n".join([*path, code]) if "import " in code else code
        in_place = any(trusts[test.name].shares for test in draft.tests)
        options: dict[str, object] = {
            "in_place": in_place,
            "advice": "" if hidden else draft.tests[0].advice,
        }
        options["as_of"] = {name: one for body in bodies for name, one in body.as_of.items()}
        options["in_parts"] = "assert_credit(" in code and "except" in code
        fixtures = {name for body in bodies for name in body.fixtures}
        fixtures |= {name for name, use in _ADDED_FIXTURES.items() if re.search(use, code)}
        written.append(
            {
                "draft": draft,
                "title": _docstring(draft.title),
                "code": textwrap.indent(code.strip() or "pass", "    "),
                "fixtures": [name for name in (*FIXTURES, "tmp_path") if name in fixtures],
                "is_imported": any(options.values()) or not all(one.is_native for one in bodies),
                "options": ", ".join(f"{key}={value!r}" for key, value in options.items() if value),
            }
        )
    definitions = [text for text, step in shared.items() if not step.is_import]
    code = "\n".join([*path, *definitions, *(str(check["code"]) for check in written)])
    bound = {name for step in shared.values() for name in step.binds}
    return render(
        "imported/checks.py",
        hidden=hidden,
        libraries=sorted({line for use, line in _LIBRARIES.items() if use in code}),
        path=path,
        imports=[text for text, step in shared.items() if step.is_import],
        submodules=sorted(submodules),
        tools=[name for name in sorted(grader_names) if f"{name}(" in code and name not in bound],
        definitions=definitions,
        checks=written,
        manual=[
            (name, one, _docstring(f"{one.title or 'Marked by a person'}\n\n{one.scheme}"))
            for name, one in manual.items()
            if is_secret(one) == hidden
        ],
    )


def _docstring(text: str) -> str:
    text = text.strip().replace("\\", "\\\\").replace('"', '\\"').replace("\0", "")
    return textwrap.indent(f'"""{text}"""', "    ")


def _in_turn(codes: list[str]) -> str:
    """Each in a function of its own, so that they share no names."""
    parts = []
    for number, code in enumerate(codes, 1):
        body = textwrap.indent(code.strip() or "pass", "    ")
        parts.append(f"def part_{number}():\n{body}\n\npart_{number}()")
    return "\n\n".join(parts)


def _names(drafts: list[Draft]) -> list[str]:
    return [draft.name for draft in drafts]


def _name(name: str, taken: list[str]) -> str:
    name = "test_" + re.sub(r"\W+", "_", name, flags=re.ASCII).removeprefix("test_")
    while name in taken:
        name += "_"
    return name


def _title(test: Test, number: int) -> str:
    """Students see every title, so a hidden test's says nothing unless its author gives one."""
    if test.title:
        return " ".join(test.title.split())
    if test.hidden:
        return f"Hidden test {number}"
    comment = _OPENING_COMMENT.match(test.source) or _OPENING_DOCSTRING.match(test.source)
    if comment and not _is_python(comment[1]):
        return comment[1].strip()
    return f"Test {number}"


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
