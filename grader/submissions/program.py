"""The one analysis of a program: which statements each name depends on. Nothing is run."""

import ast
import re
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from grader.submissions.effects import Changes, arguments_of, base_name, changes_in
from grader.submissions.reads import bound_by
from grader.submissions.steps import Step, steps_of
from grader.submissions.submission import Submission

END = sys.maxsize  # a line below every other
Effect = Literal["yes", "no", "unsure"]


class Source(NamedTuple):
    """A name, as one statement has set or changed it."""

    name: str
    step: Step


class Program:
    """An exercise's file, and the student's other modules. They count as one space of names."""

    def __init__(self, submission: Submission, main: str) -> None:
        self.main = main
        own = submission.files[main].content
        self.files = {
            name: file
            for name, file in submission.files.items()
            if name == main or (name.endswith(".py") and file.content != own)
        }
        self._parsed: dict[str, list[Step]] = {}
        self._known_inputs: dict[Step, set[Source]] = {}

    @cached_property
    def steps(self) -> list[Step]:
        """Those of the files that it imports, and then its own."""
        return [step for name in reversed(self.used_files) for step in self._steps_of(name)]

    @property
    def own_steps(self) -> list[Step]:
        return self._steps_of(self.main)

    @cached_property
    def used_files(self) -> list[str]:
        """Its own, and then those that it imports, directly or not."""
        used = [self.main]
        for name in used:
            unused = sorted(self.files.keys() - set(used))
            source = self.files[name].source
            # Most files mention no other, and so need not be parsed.
            mentioned = [other for other in unused if _module_name(other) in source]
            imported = self._imported_words(name) if mentioned else set()
            used += [other for other in mentioned if _module_name(other) in imported]
        return used

    def effect(self, step: Step, name: str) -> Effect:
        """Whether running the statement changes what the name stands for."""
        return self._effects[step].get(name, "no")

    def setters(self, name: str, until: int = END) -> list[Step]:
        """The statements above a line of the exercise's file that set or change it, or may."""
        places, end = self._setters.get(name, []), self._position(until)
        return [self.steps[place] for place in places if place < end]

    def sources(
        self,
        names: Iterable[str],
        until: int = END,
        *,
        failed: Collection[Step] = (),
        surely: bool = False,
    ) -> set[Source]:
        """All that these names are made from, as they stand above a line, at any remove.

        A statement that has `failed` leaves the earlier value in place. `surely` leaves out the
        changes that are unsure.
        """
        end = self._position(until)
        # A function's body sees the names as they are when it is called, so that place goes along.
        waiting = [(name, end, end) for name in names]
        seen, found = set(waiting), set[Source]()
        while waiting:
            name, read_at, called_at = waiting.pop()
            place = self._last_setter(name, read_at)
            if place is None:
                continue
            step, more = self.steps[place], []
            if not (step.always_binds and name in step.binds) or step in failed:
                more.append((name, place, called_at))
            if not surely or self.effect(step, name) == "yes":
                found.add(Source(name, step))
                now, later = self._reads(step)
                called_at = place if step.calls else called_at
                more += [(other, place, called_at) for other in now]
                for other in later:
                    is_set = self._last_setter(other, called_at) is not None
                    more.append((other, called_at, called_at) if is_set else (other, end, end))
            waiting += set(more) - seen
            seen.update(more)
        return found

    def original(self, source: Source) -> Source:
        """A line that is written again, with nothing changed in between, is the same answer."""
        name, step = source
        for earlier in self.setters(name, step.line)[-1:] if step.file == self.main else ():
            is_same = earlier.text == step.text and not step.may_draw
            if is_same and self._inputs(earlier) == self._inputs(step):
                return self.original(Source(name, earlier))
        return source

    def _inputs(self, step: Step) -> set[Source]:
        if step not in self._known_inputs:
            sources = self.sources(step.reads.now, step.line)
            self._known_inputs[step] = set(map(self.original, sources))
        return self._known_inputs[step]

    def needed_by(
        self, names: Iterable[str], until: int = END, failed: Collection[Step] = ()
    ) -> list[Step]:
        """The statements on which these names may depend, in their order."""
        needed = {source.step for source in self.sources(names, until, failed=failed)}
        return [step for step in self.steps if step in needed]

    def _position(self, line: int) -> int:
        """How many statements are run before this line of the exercise's file."""
        imported = len(self.steps) - len(self.own_steps)
        return imported + bisect_left(self.own_steps, line, key=lambda step: step.line)

    def _last_setter(self, name: str, before: int) -> int | None:
        places = self._setters.get(name, [])
        count = bisect_left(places, before)
        return places[count - 1] if count else None

    @cached_property
    def _setters(self) -> dict[str, list[int]]:
        setters: dict[str, list[int]] = {}
        for place, step in enumerate(self.steps):
            for name in self._effects[step]:
                setters.setdefault(name, []).append(place)
        return setters

    def _reads(self, step: Step) -> tuple[set[str], set[str]]:
        """Now, and when its functions are called. `helpers.f` reads the `f` of another file."""
        now = step.reads.now | step.file_names
        if len(self.used_files) == 1:
            return now, step.reads.later
        nodes = list(ast.walk(step.node))
        theirs = {node.name for node in nodes if isinstance(node, ast.alias) and node.asname}
        theirs |= {
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and base_name(node) in self._own_modules
        }
        return now | theirs, step.reads.later

    @cached_property
    def _own_modules(self) -> set[str]:
        """The names that the student's other files, or things from them, are imported as."""
        words = set(map(_module_name, self.used_files[1:]))
        imports = [step for step in self.steps if step.is_import]
        own = [step for step in imports if words & set(re.findall(r"\w+", step.text))]
        return words | {name for step in own for name in step.binds}

    @cached_property
    def _effects(self) -> dict[Step, dict[str, Effect]]:
        effects: dict[Step, dict[str, Effect]] = {}
        functions: dict[str, ast.FunctionDef] = {}
        modules: set[str] = set()
        defined: set[str] = set()
        aliases: dict[str, set[str]] = {}  # the names that may share an object with each
        for step in self.steps:
            sure, unsure = step.changes
            by_calls = _changed_by_calls(step.calls, functions)
            sure, unsure = sure | by_calls.sure, unsure | by_calls.unsure
            unsure |= {other for name in sure | unsure for other in aliases.get(name, ())}
            if isinstance(step.node, ast.Expr | ast.With):  # it may write a file that others read
                unsure |= step.file_names
            effects[step] = dict.fromkeys(unsure - modules - functions.keys(), "unsure")
            binds = step.binds
            if step.is_import:  # `from mine import f` is the `f` that `mine` has defined
                binds = binds - (self._own_modules & defined)
            effects[step].update(dict.fromkeys(binds | (sure - modules), "yes"))
            defined |= binds
            if step.is_import:
                modules |= binds - self._own_modules
            else:
                modules -= binds
            for name in binds:
                functions.pop(name, None)
            if isinstance(step.node, ast.FunctionDef):
                functions[step.node.name] = step.node
            for name, other in _aliases_made(step):
                aliases.setdefault(name, set()).add(other)
                aliases.setdefault(other, set()).add(name)
        return effects

    def _steps_of(self, name: str) -> list[Step]:
        if name not in self._parsed:
            self._parsed[name] = steps_of(self.files[name], name)
        return self._parsed[name]

    def _imported_words(self, name: str) -> set[str]:
        has_magics = "run_line_magic" in self.files[name].source
        words: set[str] = set()
        for step in self._steps_of(name):
            words.update(word for module in imported_by(step.node) for word in module.split("."))
            if has_magics and "run_line_magic" in step.text:
                words.update(re.findall(r"\w+", step.text))
        return words


def imported_by(statement: ast.AST) -> Iterator[str]:
    """Dotted names, with a leading dot for a relative import."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _changed_by_calls(calls: list[ast.Call], functions: dict[str, ast.FunctionDef]) -> Changes:
    """The globals and the arguments that the student's own functions change, or may."""
    found = Changes(set(), set())
    waiting, seen = list(calls), set()
    for call in waiting:
        function = functions.get(base_name(call.func))
        if function is None:
            continue
        body = ast.Module(function.body, [])
        sure, unsure = changes_in(body)
        parameters = [node.arg for node in function.args.args]
        if call in calls:
            passed = zip(parameters, map(base_name, call.args), strict=False)
            found.sure.update(name for parameter, name in passed if parameter in sure and name)
            if (sure | unsure) & set(parameters):
                found.unsure.update(filter(None, map(base_name, arguments_of(call))))
        if function not in seen:
            seen.add(function)
            nodes = list(ast.walk(body))
            found.unsure.update((sure | unsure) & Step("", function).reads.later)
            declared = {one for node in nodes if isinstance(node, ast.Global) for one in node.names}
            found.sure.update(declared & bound_by(body))
            waiting += [node for node in nodes if isinstance(node, ast.Call)]
    return found


def _aliases_made(step: Step) -> Iterator[tuple[str, str]]:
    match step.node:
        case ast.Assign([ast.Name(name)], value) if base_name(value):
            yield name, base_name(value)


def _module_name(path: str) -> str:
    return path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]
