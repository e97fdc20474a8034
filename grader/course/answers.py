"""Whole answers, made from a reference and the small files that are laid over it."""

import ast
import json
from pathlib import Path
from typing import NamedTuple

from grader.course.exercise import Exercise, docstring, read_source
from grader.errors import GraderError
from grader.submissions import steps
from grader.submissions.magics import as_python
from grader.submissions.notebook import is_notebook, own_file, read_notebook
from grader.submissions.reads import DEFINITIONS, IMPORTS, bound_by


def parse(path: Path) -> ast.Module:
    source = read_source(path)
    if is_notebook(source):
        return ast.Module(steps.parse(own_file(source)), [])
    try:
        return ast.parse(source, str(path))
    except SyntaxError as error:
        raise GraderError(f"{path}, line {error.lineno}: {error.msg}") from error


def without_docstring(node: ast.Module | ast.FunctionDef) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def defined(path: Path) -> set[str]:
    return set().union(*map(_defines, parse(path).body))


def message(mistake: Path) -> str:
    return " ".join(docstring(read_source(mistake)).split())


def overlay(exercise: Exercise, *layers: Path) -> str:
    """The reference, with each layer's functions and variables in place of its own."""
    source = read_source(exercise.reference)
    parse(exercise.reference)
    notebook = read_notebook(source) if is_notebook(source) else None
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"] if notebook else []
    texts = ["\n".join(as_python(cell["source"])) for cell in cells] if notebook else [source]
    blocks = [_blocks(text) for text in texts]
    for path in layers:
        parse(path)
        _lay_over(blocks, _blocks(read_source(path)))
    if notebook is None:
        return _joined(blocks[0])
    for cell, own in zip(cells, blocks, strict=True):
        cell["source"] = _joined(own)
    return json.dumps(notebook)


class _Block(NamedTuple):
    node: ast.stmt
    text: str


def _blocks(source: str) -> list[_Block]:
    try:
        statements = without_docstring(ast.parse(source))
    except SyntaxError:
        return []
    lines = source.split("\n")
    blocks = []
    for node in statements:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        blocks.append(_Block(node, "\n".join(lines[first - 1 : node.end_lineno])))
    return blocks


def _lay_over(cells: list[list[_Block]], layer: list[_Block]) -> None:
    """Each replaces the last of its name. Anything new goes just before the next that does."""
    new: list[_Block] = []
    for block in layer:
        places = [
            (cell, index)
            for cell in cells
            for index, old in enumerate(cell)
            if _defines(old.node) & _defines(block.node)
        ]
        new.append(block)
        if places:
            cell, index = places[-1]
            keeps_others = not _defines(cell[index].node) <= _defines(block.node)
            cell[index : index + 1] = [cell[index], *new] if keeps_others else new
            new = []
    cells[-1] += new


def _joined(blocks: list[_Block]) -> str:
    imports = [one.text for one in blocks if isinstance(one.node, IMPORTS)]
    others = [one.text for one in blocks if not isinstance(one.node, IMPORTS)]
    return "\n\n\n".join(["\n".join(dict.fromkeys(imports)), *others]).lstrip() + "\n"


def _defines(node: ast.stmt) -> set[str]:
    kinds = (ast.Assign, ast.AnnAssign, *DEFINITIONS)
    return bound_by(node) if isinstance(node, kinds) else set()


def blank_functions(source: str) -> set[str]:
    """Those that do nothing but raise, as a stub's do."""
    try:
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    except (SyntaxError, ValueError):
        return set()
    return {
        node.name
        for node in functions
        if [type(part) for part in without_docstring(node)] == [ast.Raise]
    }
