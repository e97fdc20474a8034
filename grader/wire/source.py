"""A file as top-level statements. Judge and worker both read it here, so they mean the same."""

import ast
import contextlib
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

ONLY_WATCH = ("time", "capture", "prun")  # these magics run their code just as Python would


def statements(
    source: str, cells: Sequence[int] = (), path: str = ""
) -> Iterator[ast.stmt | SyntaxError]:
    """`cells` has the first line of each. One that Python cannot read gives its error instead."""
    lines = source.split("\n")
    for first, end in pairwise([*(cells or [1]), len(lines) + 1]):
        text = "\n".join(lines[first - 1 : end - 1])
        try:
            tree = _parse("\n" * (first - 1) + text, path)
            if "get_ipython" in text:
                tree = _Unquoter().visit(tree)
        except SyntaxError as error:
            error.lineno = error.lineno or first
            yield error
        except (ValueError, RecursionError, MemoryError) as error:
            yield SyntaxError(str(error), (path, first, 1, ""))
        else:
            for statement in tree.body:
                yield from _one_by_one(statement)


def _one_by_one(statement: ast.stmt) -> Iterator[ast.stmt]:
    match statement:
        case ast.Import(aliases):  # in `import seaborn, numpy` one may be absent
            yield from (ast.copy_location(ast.Import([alias]), statement) for alias in aliases)
        case ast.Expr(ast.Call(ast.Name("check_notebook"))):
            pass  # a check cell has nothing to do while the notebook is graded
        case _:
            yield statement


def _parse(text: str, path: str = "") -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text, path)


class _Unquoter(ast.NodeTransformer):
    """IPython puts the code of `%time` and its like in quotes. Here it becomes code again."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._code_in(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        match self._code_in(node):
            case [ast.Expr(value)]:
                return value
        return self.generic_visit(node)

    def _code_in(self, node: ast.expr) -> list[ast.stmt]:
        match node:
            case ast.Call(
                ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
                [ast.Constant(magic), *_, ast.Constant(str(code))],
            ) if magic in ONLY_WATCH:
                with contextlib.suppress(SyntaxError):
                    tree: ast.Module = self.visit(_parse(code.strip()))
                    for part in ast.walk(tree):
                        ast.copy_location(part, node)
                    return tree.body
        return []
