"""The tests that otter has generated, as the cells of a master. They are read, and never run."""

import ast
import doctest
import json
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.exercise import read_source
from grader.errors import GraderError

_OF_A_QUESTION = ("points", "all_or_nothing")
_OF_A_TEST = ("hidden", "points", "success_message", "failure_message")


class TestFile(NamedTuple):
    settings: dict[str, Any]
    cells: list[dict[str, Any]]


def in_metadata(notebook: dict[str, Any]) -> dict[str, Any]:
    about = notebook["metadata"].get("otter")
    tests = about.get("tests") if isinstance(about, dict) else None
    return tests if isinstance(tests, dict) else {}


def read(path: Path, notebook: dict[str, Any]) -> dict[str, TestFile]:
    """By question. A file under tests/ wins over the notebook's metadata."""
    sources = dict(in_metadata(notebook))
    sources |= {file.stem: read_source(file) for file in sorted(path.parent.glob("tests/[!_]*.py"))}
    found = {}
    for name, source in sources.items():
        try:
            found[name] = _doctests(source) if isinstance(source, dict) else _of_module(source)
        except (SyntaxError, ValueError, LookupError, TypeError, AttributeError):
            raise GraderError(
                f"{path}: the tests of {name} are not as otter writes them. Import the master."
            ) from None
    return found


def _of_module(source: str) -> TestFile:
    statements = ast.parse(source).body
    values = {
        ast.unparse(node.targets[0]): node.value
        for node in statements
        if isinstance(node, ast.Assign)
    }
    if "test" in values:
        return _doctests(ast.literal_eval(values["test"]))
    settings = {key: ast.literal_eval(values[key]) for key in _OF_A_QUESTION if key in values}
    own = (*_OF_A_QUESTION, "name", "OK_FORMAT")
    shared = [
        ast.unparse(node)
        for node in statements
        if not (_case_in(node) or ast.unparse(node).startswith(("from otter", "import otter")))
        and not (isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in own)
    ]
    cells = []
    for node in statements:
        if isinstance(node, ast.FunctionDef) and (case := _case_in(node)):
            about = {str(one.arg): ast.literal_eval(one.value) for one in case.keywords}
            node.decorator_list = []
            names = ["globals()" if one.arg == "env" else one.arg for one in node.args.args]
            code = [*shared, ast.unparse(node), f"{node.name}({', '.join(names)});"]
            cells.append(_cell(about, "\n".join(code), ""))
    return TestFile(settings, cells)


def _case_in(node: ast.stmt) -> ast.Call | None:
    decorators = getattr(node, "decorator_list", ())
    calls = (one for one in decorators if isinstance(one, ast.Call))
    return next((call for call in calls if ast.unparse(call.func).endswith("test_case")), None)


def _doctests(test: dict[str, Any]) -> TestFile:
    cells = []
    for suite in test["suites"]:
        for case in suite["cases"]:
            parts = (suite.get("setup"), case["code"], suite.get("teardown"))
            text = "\n\n".join(textwrap.dedent(part) for part in parts if part)
            cells.append(_cell({"hidden": True} | case, *_as_one_cell(text)))
    return TestFile({key: test[key] for key in _OF_A_QUESTION if key in test}, cells)


def _as_one_cell(text: str) -> tuple[str, str]:
    """The code, and what it must show. A cell shows only its last value, and a doctest each."""
    examples = doctest.DocTestParser().get_examples(text)
    lines, shown = [], ""
    for example in examples:
        source, wanted = example.source.rstrip(), example.want.replace("<BLANKLINE>", "")
        statements = ast.parse(source).body
        is_value = len(statements) == 1 and isinstance(statements[0], ast.Expr)
        if wanted and is_value and example is not examples[-1]:
            lines.append(f"assert_shows(lambda: ({ast.unparse(statements[0])}), {wanted!r})")
        else:
            lines.append(source)
            shown += wanted
    return "\n".join(lines), shown


def _cell(about: dict[str, Any], code: str, shown: str) -> dict[str, Any]:
    settings = json.dumps({key: about[key] for key in _OF_A_TEST if key in about})
    return {
        "cell_type": "code",
        "source": f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{code}',
        "outputs": [{"name": "stdout", "text": shown}],
    }
