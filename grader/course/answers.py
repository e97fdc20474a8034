"""Whole answers, made from a reference and the small files that are laid over it."""

import ast
from pathlib import Path

from grader.course.exercise import Exercise, docstring, read_source
from grader.errors import GraderError


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_source(path), str(path))
    except SyntaxError as error:
        raise GraderError(f"{path}, line {error.lineno}: {error.msg}") from error


def without_docstring(node: ast.Module | ast.FunctionDef) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def defined(path: Path) -> set[str]:
    return {node.name for node in parse(path).body if isinstance(node, ast.FunctionDef)}


def message(mistake: Path) -> str:
    return " ".join(docstring(read_source(mistake)).split())


def overlay(exercise: Exercise, *layers: Path) -> str:
    """The reference, with each layer's functions in place of its own."""
    imports: list[str] = []
    body: dict[object, str] = {}
    for path in (exercise.reference, *layers):
        lines = read_source(path).split("\n")
        tree = parse(path)
        for node in without_docstring(tree):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if isinstance(node, ast.Import | ast.ImportFrom):
                imports.append(text)
            else:
                body[getattr(node, "name", node)] = text
    return "\n\n\n".join(["\n".join(dict.fromkeys(imports)), *body.values()]).lstrip() + "\n"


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
