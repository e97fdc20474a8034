"""One test of a notebook, as the body of a pytest check."""

import ast
import copy
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

from grader.importing.history import History, MasterStep, python_of
from grader.importing.master import Test
from grader.importing.nbgrader import AUTOTEST
from grader.importing.preamble import Trust, preamble
from grader.importing.rewrite import Rewriter, files_opened, looks_at_plot
from grader.submissions.reads import Reads

_NOT_A_VALUE = re.compile(r"(?i)[\w.]*(assert|print|display|ok_|eq_)[\w.]*\(.*", re.DOTALL)
_PYTEST_NAMES = re.compile(r"(?i)test|setup|teardown|pytest|student$|reference$|tmp_path$")


class Body(NamedTuple):
    code: str
    shared: list[MasterStep]  # imports and functions that stand at the top of the file


class Translator:
    def __init__(
        self, history: History, given_files: Collection[str], hidden_files: Collection[str]
    ) -> None:
        self.history, self.hidden_files = history, hidden_files
        self.course_files = {*given_files, *hidden_files}

    def __call__(self, test: Test, trust: Trust) -> Body:
        source = python_of(AUTOTEST.sub(_recording, test.source)).lstrip("\n")
        nodes = list(self.history.statements(source, test.number))
        before = preamble(nodes, self.history.above(test), trust)
        steps = [one for one in before if isinstance(one, MasterStep)]
        reads = Reads([*(step.node for step in steps), *nodes])
        shared = self._shareable(steps, Reads(nodes).bound)
        student = "notebook" if "student" in reads.bound | reads.needed else "student"
        opened = files_opened([*(step.node for step in steps if step not in shared), *nodes])
        rewriter = Rewriter(
            student,
            self.history.globals_of_answers if trust.shares else (),
            self.hidden_files if test.hidden else (),
            [name for name in opened if name.removeprefix("./") not in self.course_files],
            own=reads.bound | {one for one in before if isinstance(one, str)},
            plots=looks_at_plot(nodes),
        )
        lines = [] if student == "student" else [f"{student} = student"]
        if printing := self.history.printing:
            options = ", ".join(f"{key}={value!r}" for key, value in printing.items())
            lines.append(f"numpy.set_printoptions({options})")
        if "builtins.print" in source:  # their calls must reach the `print` that the test patches
            lines.append(f"{student}.print = lambda *args, **kwargs: print(*args, **kwargs)")
        for one in before:
            if isinstance(one, str) and test.hidden and one in self.history.pinned:
                lines.append(f"{one} = {self.history.pinned[one]}")
            elif isinstance(one, str):
                lines += [] if one == "recorded" else [f"{one} = {student}.{one}"]
            elif one not in shared:
                lines.append(_rewritten(one.node, rewriter))
        value = _last_value(test, nodes, source)
        lines += _as_written(nodes[:-1] if value else nodes, source, rewriter)
        if trust.everything:
            lines.append(f"dir({student})  # the test may ask nothing of the student's work")
        return Body(_concluded(test, lines, _rewritten(value, rewriter) if value else ""), shared)

    def _shareable(self, steps: list[MasterStep], rebound: set[str]) -> list[MasterStep]:
        """Those that mean the same wherever they stand in the notebook."""
        shared: list[MasterStep] = []
        for step in (step for step in steps if step.is_code and not step.binds & rebound):
            others = [one for one in self.history.steps if one.binds & step.binds]
            is_alone = all(one.text == step.text for one in others)
            is_reserved = any(map(_PYTEST_NAMES.match, step.binds))
            local = {name for one in self.history.steps if one not in shared for name in one.binds}
            local -= {name for one in shared for name in one.binds} | step.binds
            is_plain = (
                not re.search(r"\b(type|globals|global|plt|eval|patch)\b", step.text)
                or step.is_import
            )
            if (
                is_alone
                and is_plain
                and not is_reserved
                and not step.reads.needed & (local | rebound)
            ):
                shared.append(step)
        return shared


def _recording(directive: re.Match[str]) -> str:
    indent, expressions = directive.groups()
    parts = filter(None, map(str.strip, expressions.split(";")))
    return "\n".join(f"{indent}recorded.append(copy.deepcopy({part}))" for part in parts)


def _last_value(test: Test, nodes: list[ast.stmt], source: str) -> ast.stmt | None:
    """The last statement, if its value is looked at."""
    if not (nodes and isinstance(nodes[-1], ast.Expr)) or source.rstrip().endswith(";"):
        return None
    if not test.shows and _NOT_A_VALUE.fullmatch(ast.unparse(nodes[-1])):
        return None
    is_looked_at = test.shows is not None or (
        test.gives_credit and not AUTOTEST.search(test.source)
    )
    return nodes[-1] if is_looked_at else None


def _concluded(test: Test, lines: list[str], value: str) -> str:
    code = "\n".join(lines)
    if AUTOTEST.search(test.source):
        cell = _function("cell(student)", f"recorded = []\n{code}\nreturn recorded")
        return f"{cell}\n\nassert_close(cell(student), cell(reference))"
    if test.shows and ("print(" in code or not value):
        cell = _function("cell()", f"{code}\nreturn {value}" if value else code)
        return f"{cell}\n\nassert_shows(cell, {test.shows!r})"
    if value and test.gives_credit:
        return f"{code}\nassert_credit({_single(value)}, {test.points:g})"
    if value:
        return f"{code}\nassert_shows(lambda: {_single(value)}, {test.shows!r})"
    return code


def _as_written(nodes: list[ast.stmt], source: str, rewriter: Rewriter) -> list[str]:
    """With the author's comments and layout, wherever a statement stays as it is."""
    lines, parts, done = source.split("\n"), [], 0
    starts = [node.lineno for node in nodes]
    for node in nodes:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        parts += [line for line in lines[done : first - 1] if line.strip()[:1] in ("", "#")]
        done = max(done, node.end_lineno or first)
        text, new = "\n".join(lines[first - 1 : done]), _rewritten(node, rewriter)
        is_alone = starts.count(node.lineno) == 1 and not node.col_offset
        can_indent = not re.search(r"'''|\"\"\"|\\\n|;|import\b|\beval\(|get_ipython", text)
        parts.append(text if is_alone and can_indent and new == ast.unparse(node) else new)
    return parts


def _rewritten(node: ast.stmt, rewriter: Rewriter) -> str:
    module = rewriter.visit(ast.Module([copy.deepcopy(node)], []))
    return ast.unparse(ast.fix_missing_locations(module))


def _single(expression: str) -> str:
    is_tuple = isinstance(ast.parse(expression, mode="eval").body, ast.Tuple)
    return f"({expression})" if is_tuple and not expression.startswith("(") else expression


def _function(head: str, code: str) -> str:
    return f"def {head}:\n{textwrap.indent(code.strip(), '    ')}"
