"""Which of a student's answers are built on which, as their source shows it."""

import ast
from functools import cache
from typing import NamedTuple

from grader.course.exercise import read_source
from grader.judge.work import Work
from grader.submissions import program
from grader.submissions.notebook import own_file
from grader.submissions.program import DEFINITIONS, IMPORTS, Step


class Answer(NamedTuple):
    """A function or a variable. A notebook may use one name for several, in turn."""

    name: str
    step: Step  # the last statement that sets it


class Dependence:
    def __init__(self, work: Work, until: int) -> None:
        """Of the exercise's file, only what stands above the line `until` counts."""
        self._work = work
        main = work.program.main
        self._steps = [
            step for step in work.program.steps if step.file != main or step.node.lineno < until
        ]
        self._has_modules = any(step.file != main for step in self._steps)
        self._setters: dict[str, list[Step]] = {}
        for step in self._steps:
            for name in step.binds | _changed_in_place(step.node):
                self._setters.setdefault(name, []).append(step)
        self._uses: dict[Answer, set[Answer]] = {}

    def answer(self, name: str) -> Answer | None:
        steps = [one for one in self._setters.get(name, ()) if not isinstance(one.node, IMPORTS)]
        steps = [one for one in steps if one.file == self._work.program.main] or steps
        if name in self._work.exercise.parameters:  # a later `f = f(3)` does not undo it
            steps = [one for one in steps if isinstance(one.node, DEFINITIONS)] or steps
        return Answer(name, steps[-1]) if steps else None

    def uses(self, answer: Answer) -> set[Answer]:
        """All that it is built on, at any remove."""
        if answer not in self._uses:
            found: set[Answer] = set()
            waiting = [answer.step]
            while waiting:
                new = self._read_by(waiting.pop()) - found
                found |= new
                waiting += {one.step for one in new}
            self._uses[answer] = found - {answer}
        return self._uses[answer]

    def in_order(self, answers: set[Answer]) -> list[Answer]:
        """Each comes after those that it uses."""
        return sorted(answers, key=lambda one: (len(self.uses(one)), one.step.place, one.name))

    def is_attempt(self, answer: Answer) -> bool:
        """Whether the student wrote it, and it is more than a placeholder."""
        node = answer.step.node
        is_placeholder = isinstance(node, ast.FunctionDef) and _is_placeholder(node)
        if isinstance(node, ast.Assign):
            is_placeholder = ast.unparse(node.value) in ("None", "...")
        return not is_placeholder and self.is_written(answer)

    def is_written(self, answer: Answer) -> bool:
        """By the student, and not given in the stub."""
        text, exercise = ast.dump(answer.step.node), self._work.exercise
        if text not in _statements(exercise.source):
            return True
        # A self-learner writes in the stub itself, and so only the reference tells what was given.
        is_stub = self._work.file.source == exercise.file.source and exercise.reference.exists()
        return is_stub and text not in _statements(read_source(exercise.reference))

    def _read_by(self, step: Step) -> set[Answer]:
        names = step.uses
        if not self._has_modules:  # so `np.mean` is not their own `mean`
            names = names & {node.id for node in ast.walk(step.node) if isinstance(node, ast.Name)}
        found = set()
        for name in names & self._setters.keys():
            setters = self._setters[name]
            # A lambda, or a function inside a statement, looks another up only when it is called.
            is_late = _holds_function(step.node) and _holds_function(setters[-1].node)
            if not (isinstance(step.node, DEFINITIONS) or is_late):  # it sees what stands above it
                setters = [one for one in setters if one.file != step.file or _is_above(one, step)]
                setters = setters[-1:] if not self._has_modules else setters
                if name in step.binds and not _reads(step.node, name):
                    setters = []
            found |= {Answer(name, one) for one in setters}
        return found


def _is_above(one: Step, other: Step) -> bool:
    """Or to its left, with a semicolon between."""
    return (one.node.lineno, one.node.col_offset) < (other.node.lineno, other.node.col_offset)


def _holds_function(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Lambda | ast.FunctionDef) for node in ast.walk(statement))


def _reads(node: ast.stmt, name: str) -> bool:
    return any(
        isinstance(part, ast.AugAssign)
        or (isinstance(part, ast.Name) and part.id == name and isinstance(part.ctx, ast.Load))
        for part in ast.walk(node)
    )


def _changed_in_place(statement: ast.stmt) -> set[str]:
    """As by `t["a"] = 1`, `xs.append(1)` or `t.dropna(inplace=True)`."""
    names = set()
    for node in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                names.add(program.base_name(node))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), _, keywords)):
                in_place = any(keyword.arg == "inplace" for keyword in keywords)
                if in_place or method in _CHANGING_METHODS:
                    names.add(name)
    return names


_CHANGING_METHODS = ("append", "extend", "insert", "add", "update", "remove", "pop", "sort", "fit")


def _is_placeholder(function: ast.FunctionDef) -> bool:
    """It returns nothing, and does nothing with its parameters."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    if any(isinstance(node, ast.Name) and node.id in parameters for node in nodes):
        return False
    values = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return all(ast.unparse(value) in ("None", "...") for value in values)


@cache
def _statements(source: str) -> set[str]:
    return set(map(ast.dump, program.parse(own_file(source))))
