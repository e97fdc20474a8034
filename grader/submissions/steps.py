"""One top-level statement, and what can be read from it alone."""

import ast
import contextlib
import re
from functools import cached_property, lru_cache

from grader.submissions.effects import Changes, arguments_of, base_name, changes_in, run_now
from grader.submissions.reads import DEFINITIONS, IMPORTS, Reads, bound_by
from grader.submissions.submission import File
from grader.wire import source
from grader.wire.protocol import Statement

_CHANCE = re.compile(r"rand|rng|rvs|sample|shuffle|choice|permut|_split\(|\bmake_")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]")


class Step:
    def __init__(self, file: str, node: ast.stmt) -> None:
        self.file, self.node = file, node

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def place(self) -> Statement:
        return Statement(self.file, self.line)

    @cached_property
    def text(self) -> str:
        """The same whatever its layout and its comments."""
        return ast.unparse(self.node)

    @cached_property
    def parts(self) -> set[str]:
        """The first line of each statement in it, at any depth, but for docstrings and blanks."""
        nodes = (node for node in ast.walk(self.node) if isinstance(node, ast.stmt))
        return {ast.unparse(one).partition("\n")[0] for one in nodes if not Step("", one).is_text}

    @cached_property
    def binds(self) -> set[str]:
        return bound_by(self.node)

    @cached_property
    def reads(self) -> Reads:
        return Reads([self.node])

    @cached_property
    def changes(self) -> Changes:
        return changes_in(self.node)

    @cached_property
    def calls(self) -> list[ast.Call]:
        """Those that it makes when it runs."""
        return [part for part in run_now(self.node) if isinstance(part, ast.Call)]

    @cached_property
    def file_names(self) -> set[str]:
        """The texts that it passes to a call, and that look like the name of a file."""
        arguments = (argument for call in self.calls for argument in arguments_of(call))
        texts = (one.value for one in arguments if isinstance(one, ast.Constant))
        return {text for text in texts if isinstance(text, str) and _FILE_NAME.search(text)}

    @property
    def receivers(self) -> set[str]:
        """The names whose methods it calls."""
        return {base_name(call.func) for call in self.calls if isinstance(call.func, ast.Attribute)}

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def gives_a_function(self) -> bool:
        """By defining one, or as `f = g` or `f = lambda: 1` may."""
        is_naming = isinstance(getattr(self.node, "value", None), ast.Lambda | ast.Name)
        return self.is_definition or (isinstance(self.node, ast.Assign) and is_naming)

    @property
    def always_binds(self) -> bool:
        """Unlike a loop or a branch, it leaves nothing of what its names were before."""
        is_simple = isinstance(self.node, ast.Assign | ast.AnnAssign | ast.Delete)
        return is_simple or self.is_import or self.is_definition

    @cached_property
    def is_typed_in(self) -> bool:
        """It assigns a value that is written out, and not worked out."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign) and self.node.value:
            with contextlib.suppress(ValueError, TypeError):
                ast.literal_eval(self.node.value)
                return True
        return False

    @property
    def is_placeholder(self) -> bool:
        return self.is_typed_in and self.text.endswith(("= ...", "= None"))

    @property
    def may_draw(self) -> bool:
        """Whether its words suggest random numbers."""
        return not self.is_import and bool(_CHANCE.search(self.text))

    @property
    def is_text(self) -> bool:
        """As a docstring is."""
        return isinstance(self.node, ast.Expr) and isinstance(self.node.value, ast.Constant)

    def binds_in_passing(self, name: str) -> bool:
        """As a loop's variable or by `del`, which is nobody's way to give an answer."""
        for part in run_now(self.node):
            is_assignment = isinstance(part, ast.Assign | ast.AugAssign | ast.AnnAssign)
            if is_assignment and name in bound_by(part):
                return False
            match part:
                case ast.NamedExpr(ast.Name(bound)) | ast.FunctionDef(bound) if bound == name:
                    return False
        return name in self.binds and not (self.is_definition or self.is_import)


def parse(file: File) -> list[ast.stmt]:
    """Without the cells that Python cannot read."""
    found = source.statements(file.source, file.cell_starts)
    return [statement for statement in found if isinstance(statement, ast.stmt)]


def steps_of(file: File, name: str = "") -> list[Step]:
    return [Step(name, node) for node in parse(file)]


@lru_cache(maxsize=256)
def course_steps(file: File) -> list[Step]:
    """Of a stub or a reference, which is read once for the whole class."""
    return steps_of(file)
