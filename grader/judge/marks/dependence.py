"""Which answers are built on which, as the source shows it."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

from grader.judge.work import Work
from grader.submissions.effects import base_name
from grader.submissions.program import Source
from grader.submissions.steps import Step

_CONVERTS = re.compile(
    r"float|int|round|list|tuple|(?:as)?array|copy|item|to_?list|to_numpy|astype"
)


class Answer(NamedTuple):
    """A function or a variable. A notebook may use one name for several, in turn."""

    name: str  # as the checks know it
    source: Source  # the last statement that surely sets it

    @property
    def step(self) -> Step:
        return self.source.step


class Dependence:
    def __init__(self, work: Work, until: int, failed: Collection[Step] = ()) -> None:
        """Of the exercise's file, only what stands above the line `until` counts."""
        self.work, self.until, self._failed = work, until, failed
        self._sources: dict[tuple[str, bool], set[Source]] = {}

    def answer(self, name: str) -> Answer | None:
        program, own = self.work.program, self.work.own_name(name)
        steps = [
            one for one in program.setters(own, self.until) if program.effect(one, own) == "yes"
        ]
        ran = [step for step in steps if step not in self._failed and not step.is_placeholder]
        steps = ran or steps
        if name in self.work.exercise.parameters:  # a later `f = f(3)` does not undo it
            steps = [step for step in steps if step.gives_a_function] or steps
        if not steps:
            return None
        match steps[-1].node:  # after `mean = average`, whoever calls `average` calls this answer
            case ast.Assign(value=ast.Name(other) | ast.Attribute(ast.Name(), other)):
                for step in program.setters(other, steps[-1].line)[-1:]:
                    if step.is_definition or self._is_its_first_name(other, step, steps[-1]):
                        return Answer(name, Source(other, step))
            case ast.FunctionDef() as function if other := _passes_on_to(function):
                for step in program.setters(other, self.until)[-1:]:
                    is_asked = other in self.work.exercise.parameters
                    if step.is_definition and self.work.is_written(step) and not is_asked:
                        return Answer(name, Source(other, step))
        return Answer(name, program.original(Source(own, steps[-1])))

    def _is_its_first_name(self, name: str, setter: Step, alias: Step) -> bool:
        """As `avg` is in `avg = ...; m = avg`, where nothing asks for `avg` or sets it again."""
        work = self.work
        is_plain = isinstance(alias.node, ast.Assign) and isinstance(alias.node.value, ast.Name)
        is_asked = name in work.exercise.variables or name in work.exercise.parameters
        is_once = list(work.program.setters(name)) == [setter] and not setter.is_import
        return is_plain and is_once and work.is_written(setter) and not is_asked

    def is_built_on(self, answer: Answer, other: Answer, *, surely: bool = True) -> bool:
        """At any remove."""
        return answer != other and other.source in self.sources(answer, surely=surely)

    def twins(self, answer: Answer) -> set[Source]:
        """Where else its value is held, as after `m = avg = ...` or `dev = table["dev"]`."""
        step = answer.step
        if not isinstance(step.node, ast.Assign):
            return set()
        others = {base_name(target) for target in step.node.targets} - {answer.source.name, ""}
        found = {Source(name, step) for name in others}
        holder = base_name(_unconverted(step.node.value))
        for setter in self.work.program.setters(holder, step.line)[-1:]:
            if self.work.is_written(setter) and not setter.is_import:
                found.add(Source(holder, setter))
        return found

    def sources(self, answer: Answer, *, surely: bool = True) -> set[Source]:
        key = (answer.source.name, surely)
        if key not in self._sources:
            program = self.work.program
            found = program.sources(key[:1], self.until, failed=self._failed, surely=surely)
            self._sources[key] = set(map(program.original, found))
        return self._sources[key]

    def in_order(self, answers: Collection[Answer]) -> list[Answer]:
        """Each comes after those that it is built on."""

        def rank(answer: Answer) -> tuple[int, int, str]:
            below = sum(self.is_built_on(answer, other) for other in answers)
            return below, answer.step.line, answer.name

        return sorted(answers, key=rank)

    def setters(self, answer: Answer) -> list[Step]:
        """Its own statement, any later ones that may change it, and any that repeat it."""
        program, name = self.work.program, answer.source.name
        steps = program.setters(name, self.until)
        own = [answer.step] if answer.step.is_definition else steps[steps.index(answer.step) :]
        others = (step for step in program.setters(name) if step not in own)
        return own + [one for one in others if program.original(Source(name, one)) == answer.source]


def _unconverted(value: ast.expr) -> ast.expr:
    """`x` for `float(x)`, `np.array(x)` or `x.copy()`."""
    match value:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name), [inner, *_]):
            return _unconverted(inner) if _CONVERTS.fullmatch(name) else value
        case ast.Call(ast.Attribute(inner, name)) if _CONVERTS.fullmatch(name):
            return _unconverted(inner)
    return value


def _passes_on_to(function: ast.FunctionDef) -> str:
    """`helper` for `def f(x): return helper(x)`."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    match body:
        case [ast.Return(ast.Call(ast.Name(helper), arguments, []))]:
            parameters = [one.arg for one in function.args.args]
            return helper if list(map(ast.unparse, arguments)) == parameters else ""
    return ""
