"""One test of a notebook, as the body of a pytest check."""

import ast
import builtins
import copy
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader import __all__ as grader_names
from grader.course.exercise import read_source
from grader.importing.history import FIXTURES, STUDENT, History, MasterStep, python_of
from grader.importing.master import Test
from grader.importing.nbgrader import AUTOTEST
from grader.importing.patches import Patches, modules_known
from grader.importing.preamble import Trust, preamble
from grader.importing.rewrite import Rewriter, files_opened, looks_at_plot, submodules_used
from grader.importing.supplies import Supplies
from grader.submissions.effects import arguments_of, changes_in
from grader.submissions.reads import IMPORTS, Reads, bound_by

_PYTEST_NAMES = re.compile(r"(?i)test|setup|teardown|pytest|tmp_path$")
_FOR_NOTEBOOK_TESTS = {"assert_shows", "module_of"}  # the translation itself writes these
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FITS_BY_CHANCE = re.compile(r"KMeans|Forest|Tree|Boost|Bagging|Mixture|MLP|SGD|TSNE")
_ASKS_FOR_OURS = re.compile(r"(?m)^from grader\.master import (.*)")


class Body(NamedTuple):
    code: str
    shared: list[MasterStep]  # imports and functions that stand at the top of the file
    fixtures: list[str]  # those that the test itself uses
    is_native: bool  # it uses our fixtures or assertions, and so was written for this grader
    given: set[str]  # what it fetches that the instructor's cells set, from no answer or chance
    submodules: list[str]
    as_of: dict[str, str]  # the answers that it needs as they were at an earlier question's end


class Translator:
    def __init__(self, history: History, supplies: Supplies) -> None:
        self.history, self.supplies = history, supplies

    def __call__(self, test: Test, trust: Trust) -> Body:
        body = self._body(test, trust)
        if not trust.confirmed:
            return body
        own = self._body(test, Trust(shares=trust.shares))
        parts = (
            _function("with_their_objects()", body.code),
            _function("with_our_own()", own.code),
            "with_their_objects()\nassert_also(with_our_own)",
        )
        return body._replace(
            code="\n\n".join(parts),
            shared=[*body.shared, *own.shared],
            submodules=[*body.submodules, *own.submodules],
        )

    def _body(self, test: Test, trust: Trust) -> Body:
        source = python_of(AUTOTEST.sub(_recording, test.source)).lstrip("\n")
        nodes = list(self.history.statements(source, test.number))
        asked = set(re.findall(r"\w+", " ".join(_ASKS_FOR_OURS.findall(source))))
        asked |= self.history.fixtures_in_spite_of_answers(test)
        above = [step for step in self.history.above(test) if not step.binds & asked]
        before = preamble(nodes, above, trust)
        steps = [one for one in before if isinstance(one, MasterStep)]
        fetched = [one for one in before if isinstance(one, str) and one != "recorded"]
        everything = [*(step.node for step in steps), *nodes]
        reads = Reads(everything)
        ours = (reads.needed - set(fetched)) & {*FIXTURES, *grader_names} - _FOR_NOTEBOOK_TESTS
        is_native = bool(ours or test.practice or any("from grader " in one.text for one in steps))
        has_verdict = any(map(_prints_a_verdict, everything)) or self._calls_a_printer(steps, nodes)
        warns = test.shows is not None and has_verdict
        if is_native:  # what it showed in Jupyter came from other random numbers
            only_prints = "print(" in source and not re.search(r"assert|raise", source)
            prints_true = "print(" in source and (test.shows or "").strip() == "True"
            shows = (
                "True"
                if only_prints or prints_true or _ends_in_a_value(nodes, everything)
                else None
            )
            shows = shows or ("" if warns else None)
            test = replace(test, shows=shows, gives_credit=False)

        shared = self._shareable(steps, Reads(nodes).bound)
        student = "notebook" if "student" in {*reads.bound, *fetched} else "student"
        opened = files_opened([*(step.node for step in steps if step not in shared), *nodes])
        course_files = {*self.supplies.given, *self.supplies.hidden}
        course_files |= {path.rpartition("/")[2] for path in course_files}  # to join to a folder
        # After `replace_data`, each name has another value.
        live = set(fetched) - _ever_bound(everything) if "replace_data" in ours else set()
        state = _state_of_functions(above, nodes)
        # A change to an argument is seen on the test's own copy, which must then be kept.
        watched = _copied(nodes)
        if _calls_of(fetched, nodes):
            watched |= _looked_at(nodes) & self.history.globals_of_answers
        state |= (watched - _handed_over(nodes, fetched)) & _variables(above, nodes) & set(fetched)
        live |= state
        rewriter = Rewriter(
            student,
            (self.history.globals_of_answers if trust.shares else set()) | self._deleted(nodes),
            self.supplies.hidden if test.hidden else (),
            [name for name in opened if name.removeprefix("./") not in course_files],
            own={*reads.bound, *fetched},
            plots=looks_at_plot(nodes),
            student_files=[name for name in self.supplies.student_files if name[-3:] != ".py"],
            offered=self._offered(test, nodes, fetched),
            live=live,
            patches=Patches(modules_known(everything)),
        )

        def fetch(name: str) -> str:
            is_pinned = test.hidden and name in self.history.pinned
            return f"{name} = {self.history.pinned[name] if is_pinned else f'{student}.{name}'}"

        lines = [] if student == "student" else [f"{student} = student"]
        if printing := self.history.printing:
            options = ", ".join(f"{key}={value!r}" for key, value in printing.items())
            lines.append(f"numpy.set_printoptions({options})")
        if "builtins.print" in source:  # their calls must reach the `print` that the test patches
            lines.append(f"{student}.print = lambda *args, **kwargs: print(*args, **kwargs)")
        # A name is fetched when it is first used, since the lines above may change its value.
        once = set(fetched) - live
        late = once - {name for step in steps for name in _mentions(step.node)}
        for one in before:
            if isinstance(one, str):
                lines += [fetch(one)] if one in once - late else []
            elif one not in shared:
                lines.append(_run_again(one, rewriter))
        value = _last_value(test, nodes, source)
        for node, (comments, text) in zip(nodes, _as_written(nodes, source, rewriter), strict=True):
            now = late & _mentions(node)
            late -= now
            if changed := sorted(state & _changed_by(node)):  # on a copy, which then goes back
                rewriter.live = live - set(changed)
                text = "\n".join(
                    [_rewritten(node, rewriter), *(f"{student}.{one} = {one}" for one in changed)]
                )
                rewriter.live, now = live, now | set(changed)
            lines += [*comments, *map(fetch, sorted(now)), *([] if node is value else [text])]
        if trust.everything:
            lines.append(f"dir({student})  # the test may ask nothing of the student's work")
        last = _rewritten(value, rewriter) if value else ""
        return Body(
            _concluded(test, lines, last, warns=warns, is_native=is_native),
            shared,
            fixtures=[name for name in FIXTURES[1:] if name in ours],
            is_native=is_native,
            given={name for name in fetched if _is_given_without_chance(name, above)},
            submodules=submodules_used(everything, self.history.loaded_modules),
            as_of=self._read_earlier(test, steps, fetched),
        )

    def _read_earlier(
        self, test: Test, steps: list[MasterStep], fetched: list[str]
    ) -> dict[str, str]:
        """These statements stood in earlier questions, and are run again only now."""
        found: dict[str, str] = {}
        for step in (step for step in reversed(steps) if not step.is_code):
            question = self.history.question_above(step.cell)
            if question not in ("", test.question):
                found |= dict.fromkeys(sorted(step.reads.now.intersection(fetched)), question)
        return found

    def _calls_a_printer(self, steps: list[MasterStep], nodes: list[ast.stmt]) -> bool:
        """Whether it calls a helper of one of the course's modules for what that may print."""
        files = self.supplies.given | self.supplies.hidden
        printing = {
            Path(name).stem
            for name, file in files.items()
            if name.endswith(".py") and "print(" in read_source(file)
        }
        imports = [
            one for one in (*(step.node for step in steps), *nodes) if isinstance(one, IMPORTS)
        ]
        helpers = [one for one in imports if printing & {*re.findall(r"\w+", ast.unparse(one))}]
        names = set[str]().union(*map(bound_by, helpers))
        every = (part for node in nodes for part in ast.walk(node))
        return any(
            isinstance(one.value, ast.Call) and _mentions(one.value.func) & names
            for one in every
            if isinstance(one, ast.Expr) and one is not nodes[-1]
        )

    def _deleted(self, nodes: list[ast.stmt]) -> set[str]:
        """The course's own variables that a test takes away, to see that no answer reads them."""
        names = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
        deleted = {name.id for name in names if isinstance(name.ctx, ast.Del)}
        return deleted & self.history.given_variables if self.history.shares_names else set()

    def _offered(self, test: Test, nodes: list[ast.stmt], fetched: list[str]) -> set[str]:
        """A hidden test offers built-ins, the course's variables, and what it hands over anyway."""
        if not self.history.shares_names:
            return set()
        if not test.hidden:
            return Reads(nodes).bound
        return {*dir(builtins), *self.history.given_variables, *_handed_over(nodes, fetched)}

    def _shareable(self, steps: list[MasterStep], rebound: set[str]) -> list[MasterStep]:
        """Those that mean the same wherever they stand in the notebook."""
        shared: list[MasterStep] = []
        for step in (step for step in steps if step.is_code and not step.binds & rebound):
            others = [one for one in self.history.steps if one.binds & step.binds]
            is_alone = all(one.text == step.text for one in others)
            is_reserved = any(map(_PYTEST_NAMES.match, step.binds)) or step.binds & set(FIXTURES)
            local = {name for one in self.history.steps if one not in shared for name in one.binds}
            local -= {name for one in shared for name in one.binds} | step.binds
            local |= {STUDENT, *FIXTURES}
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


def _state_of_functions(above: list[MasterStep], test: list[ast.stmt]) -> set[str]:
    """The names in a test that the notebook's functions change, such as a count of calls."""
    steps = [step for step in above if not step.origin.endswith("test")]
    state = set()
    for function in (step.node for step in steps if isinstance(step.node, ast.FunctionDef)):
        shared = {
            name for one in ast.walk(function) if isinstance(one, ast.Global) for name in one.names
        }
        changed = set[str]().union(*(changes_in(one).sure for one in function.body))
        state |= shared | (changed - _ever_bound([function]))
    return state & _variables(above, test)


def _variables(above: list[MasterStep], test: list[ast.stmt]) -> set[str]:
    """Those of the notebook that a test mentions."""
    steps = [step for step in above if not (step.origin.endswith("test") or step.is_code)]
    variables = set[str]().union(*(step.binds for step in steps))
    inner = _ever_bound([one for one in test if not isinstance(one, ast.Assign | ast.AugAssign)])
    return (variables & set[str]().union(*map(_mentions, test))) - inner


def _copied(test: list[ast.stmt]) -> set[str]:
    """A test that keeps a copy wants to see whether the student's functions change the original."""
    text = "\n".join(map(ast.unparse, test))
    return set[str]().union(*re.findall(r"= (?:(\w+)\.copy\(|[\w.]*copy\((\w+)\))", text))


def _calls_of(names: list[str], test: list[ast.stmt]) -> list[ast.Call]:
    calls = (node for one in test for node in ast.walk(one) if isinstance(node, ast.Call))
    return [call for call in calls if isinstance(call.func, ast.Name) and call.func.id in names]


def _handed_over(test: list[ast.stmt], fetched: list[str]) -> set[str]:
    """The names that it passes to a function of the student's."""
    arguments = (one for call in _calls_of(fetched, test) for one in arguments_of(call))
    return {argument.id for argument in arguments if isinstance(argument, ast.Name)}


def _looked_at(test: list[ast.stmt]) -> set[str]:
    """The names that a test only reads, and not over and over in a loop."""
    nodes = [node for statement in test for node in ast.walk(statement)]
    loops = [node for node in nodes if isinstance(node, _LOOPS)]
    changed = _ever_bound(test).union(*map(_changed_by, test))
    return set[str]().union(*map(_mentions, test)).difference(changed, *map(_mentions, loops))


def _changed_by(statement: ast.stmt) -> set[str]:
    return bound_by(statement) | changes_in(statement).sure


def _ends_in_a_value(nodes: list[ast.stmt], everything: list[ast.stmt]) -> bool:
    """And not in a statement, an assertion, or a call of a helper that returns nothing."""
    if not (nodes and isinstance(nodes[-1], ast.Expr)):
        return False
    helpers = [node for node in everything if isinstance(node, ast.FunctionDef)]
    silent = [one.name for one in helpers if not re.search(r"\breturn \S", ast.unparse(one))]
    called = ast.unparse(nodes[-1].value.func) if isinstance(nodes[-1].value, ast.Call) else ""
    is_silent = called in (*silent, *grader_names, *FIXTURES) and called != "equivalent"
    return not (is_silent or _is_action(nodes[-1]))


def _ever_bound(statements: list[ast.stmt]) -> set[str]:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return parameters.union(*map(bound_by, nodes))


def _is_action(statement: ast.stmt) -> bool:
    """A call that asserts or shows something, and has no value to look at."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name.startswith("assert") or name in ("print", "pprint", "display", "ok_", "eq_")
    return False


def _mentions(node: ast.AST) -> set[str]:
    reads = Reads([node])
    return reads.now | reads.later | reads.bound


def _is_given_without_chance(name: str, above: list[MasterStep]) -> bool:
    found = preamble([ast.Expr(ast.Name(name, ast.Load()))], above, Trust())
    steps = [one for one in found if isinstance(one, MasterStep)]
    is_by_chance = any(step.may_draw or _FITS_BY_CHANCE.search(step.text) for step in steps)
    return len(steps) == len(found) and not is_by_chance


def _recording(directive: re.Match[str]) -> str:
    indent, expressions = directive.groups()
    parts = filter(None, map(str.strip, expressions.split(";")))
    return "\n".join(f"{indent}recorded.append(copy.deepcopy({part}))" for part in parts)


def _last_value(test: Test, nodes: list[ast.stmt], source: str) -> ast.stmt | None:
    """The last statement, if its value is looked at."""
    uncommented = re.sub(r"""#[^"'\n]*\Z""", "", source.rstrip())
    if not (nodes and isinstance(nodes[-1], ast.Expr)) or uncommented.rstrip().endswith(";"):
        return None
    if not test.shows and _is_action(nodes[-1]):
        return None
    is_looked_at = test.shows is not None or (
        test.gives_credit and not AUTOTEST.search(test.source)
    )
    return nodes[-1] if is_looked_at else None


def _prints_a_verdict(statement: ast.stmt) -> bool:
    """As `if wrong: print("No")` does. In otter, such a test fails by what it prints."""
    branches = (one for one in ast.walk(statement) if isinstance(one, ast.If | ast.ExceptHandler))
    return any("print(" in ast.unparse(branch) for branch in branches)


def _concluded(test: Test, lines: list[str], value: str, *, warns: bool, is_native: bool) -> str:
    code = "\n".join(lines)
    shows = repr(test.shows) + (", own_output=True" if is_native else "")
    if AUTOTEST.search(test.source):
        cell = _function("cell(student)", f"recorded = []\n{code}\nreturn recorded")
        return f"{cell}\n\nassert_close(cell(student), cell(reference), ordered=True)"
    prints = "print(" in code
    only_prints = test.shows == "" and prints and not re.search(r"assert|raise", code)
    if warns or only_prints or (test.shows and (prints or not value)):
        cell = _function("cell()", f"{code}\nreturn {value}" if value else code)
        return f"{cell}\n\nassert_shows(cell, {shows})"
    if value and test.gives_credit:
        return f"{code}\nassert_credit({_single(value)}, {test.points:g})"
    if value:
        return f"{code}\nassert_shows(lambda: {_single(value)}, {shows})"
    return code


def _as_written(
    nodes: list[ast.stmt], source: str, rewriter: Rewriter
) -> Iterator[tuple[list[str], str]]:
    """The comments above each statement, and its text. That keeps its layout if it can."""
    lines, done = source.split("\n"), 0
    starts = [node.lineno for node in nodes]
    for node in nodes:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        comments = [line for line in lines[done : first - 1] if line.strip()[:1] in ("", "#")]
        done = max(done, node.end_lineno or first)
        text, new = "\n".join(lines[first - 1 : done]), _rewritten(node, rewriter)
        is_alone = starts.count(node.lineno) == 1 and not node.col_offset
        can_indent = not re.search(r"'''|\"\"\"|\\\n|;|import\b|\beval\(|get_ipython", text)
        yield comments, text if is_alone and can_indent and new == ast.unparse(node) else new


def _run_again(step: MasterStep, rewriter: Rewriter) -> str:
    """An earlier test's loop is run for the names that it leaves. Its verdict was that test's."""
    code = _rewritten(step.node, rewriter)
    if step.origin.endswith("test") and not step.is_code and "assert" in step.text:
        return f"try:\n{textwrap.indent(code, '    ')}\nexcept Exception:\n    pass"
    return code


def _rewritten(node: ast.stmt, rewriter: Rewriter) -> str:
    module = rewriter.visit(ast.Module([copy.deepcopy(node)], []))
    return ast.unparse(ast.fix_missing_locations(module))


def _single(expression: str) -> str:
    is_tuple = isinstance(ast.parse(expression, mode="eval").body, ast.Tuple)
    return f"({expression})" if is_tuple and not expression.startswith("(") else expression


def _function(head: str, code: str) -> str:
    return f"def {head}:\n{textwrap.indent(code.strip(), '    ')}"
