"""A class's answers to one exercise, as they are compared and shown."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.course import given_values
from grader.course.exercise import Exercise, read_source
from grader.gradebook import attempts
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.records import Attempt
from grader.gradebook.term import reckoned
from grader.result import ExerciseResult, Student, Variant
from grader.similarity.traits import Passage, of_code, of_names, of_prose, of_typing, statements_of
from grader.submissions import notebook, steps
from grader.submissions.reads import DEFINITIONS, IMPORTS, Reads, bound_by
from grader.submissions.submission import File
from grader.text import decode

# What a line counts that one of the course's solutions has too. Such lines alone are no evidence.
AS_IN_A_SOLUTION = 0.5
LONG_STRING = 80  # characters, from which a string may be a written answer
_FIGURE = re.compile(r"(?<!\w)\d[\d.]*")
_MATHS = re.compile(r"\$[^$]*\$|^.*[\\^].*$")


class Answer(NamedTuple):
    """That of one student, or of a team."""

    students: list[Student]
    is_earlier: bool  # it is from another term
    result: ExerciseResult
    lines: list[str]  # its code, and then its prose
    passages: list[Passage]
    team: str = ""

    @property
    def id(self) -> str:
        return ("earlier:" if self.is_earlier else "") + self.students[0].id


def uses_own_values(answer: Answer) -> bool:
    """Whether its code reads any of the variant's values, and so is no number that was typed in."""
    variant, code = (
        answer.result.variant,
        File(answer.result.code.encode(), "", answer.result.cells),
    )
    statements = [one for one in statements_of(code) if not isinstance(one, ast.Expr)]
    return any(
        Reads([one]).needed.intersection(variant.values if variant else ()) for one in statements
    )


@lru_cache(maxsize=256)
def _traits_of_solution(source: str) -> set[int]:
    code = notebook.own_file(source)
    passages = of_code(statements_of(code), code, (), keeps_all=True)
    return {trait for one in (of_names(statements_of(code)), *passages) for trait in one.traits}


class Reader:
    """Reads the answers to one exercise, and leaves out what the course itself has written."""

    def __init__(self, exercise: Exercise, beside: Sequence[Exercise] = ()) -> None:
        """The stubs of the exercises `beside` it may be pasted into the same file."""
        self._names = (exercise.name, *exercise.was)
        self._stub, self._variants = exercise.source, set[int]()
        self._has_variants = bool(exercise.variants)
        stub = steps.parse(exercise.file)
        self._asked = {
            name for one in stub if not isinstance(one, IMPORTS) for name in bound_by(one)
        }
        given = [exercise.stub, exercise.public_checks, exercise.lesson, exercise.hint_file]
        given += [exercise.stub.parent / one for one in exercise.given_files if one.endswith(".py")]
        solved = [exercise.reference, *exercise.alternatives, *exercise.mistakes]
        self._own_lines = {line.strip() for one in beside for line in one.source.split("\n")}
        self._documented = set(_docstrings(stub))
        self.course: dict[int, float] = {}
        for other in (one for one in beside if one != exercise and one.reference.exists()):
            source = read_source(other.reference)  # it may have been given out
            self.course |= dict.fromkeys(_traits_of_solution(source), AS_IN_A_SOLUTION)
            self._own_lines.update(map(str.strip, notebook.own_file(source).source.split("\n")))
        for paths, counts in ((solved, AS_IN_A_SOLUTION), (given, 0)):
            for path in filter(Path.exists, paths):
                self._discount(read_source(path), counts, is_code=path.suffix != ".md")

    def _discount(self, source: str, counts: float, *, is_code: bool = True) -> None:
        for passage in self._own(source, is_code):
            self.course |= dict.fromkeys(passage.traits, 0 if passage.kind == "prose" else counts)

    def _discount_text_of(self, variant: Variant) -> None:
        """A value may be a sentence, which the course has put into the statement."""
        self._variants.add(variant.number)
        values = {name: repr(value) for name, value in variant.values.items()}
        text = given_values.in_text(self._stub, values)
        self._own_lines.update(line.strip() for line in text.split("\n"))
        lines = [_MATHS.sub("", line) for line in (*text.split("\n"), *values.values())]
        self.course |= dict.fromkeys(of_prose("", [*enumerate(lines)]).traits, 0)

    def _own(self, source: str, is_code: bool) -> Iterator[Passage]:
        file = notebook.own_file(source)
        text = "\n".join([file.source, *(cell.prose or "" for cell in file.sheet)])
        self._own_lines.update(line.strip() for line in text.split("\n"))
        yield of_prose("", [*enumerate(_MATHS.sub("", line) for line in text.split("\n"))])
        blocks = [File(one.encode(), "") for one in re.findall(r"(?s)```\w*\n(.*?)```", text)]
        for code in [file, *blocks] if is_code else blocks:
            statements = statements_of(code)
            if self._has_variants:
                _blank_figures(statements)
            yield of_names(statements)
            yield from of_code(statements, code, self._asked, keeps_all=True)

    def answers(self, gradebook: Gradebook, *, is_earlier: bool = False) -> list[Answer]:
        policy, found = gradebook.policy(), list[Answer]()
        name = next((name for name in self._names if name in policy.exercises), None)
        has_best = any(rules.counts == "best" for rules in policy.rules.values())
        for given in policy.exercises[name].given_code if name else ():
            self._discount(given, 0)
        teams: dict[tuple[str, str], Answer] = {}
        for person in gradebook.people() if name else ():
            assert name
            # Which attempt is the best depends on the free days that other work has taken.
            history = reckoned(gradebook.history(person, "" if has_best else name), policy)
            attempt = attempts.counting(history, name)
            verdict = attempt and history.verdicts.get((attempt.number, name))
            if is_dropped(history) or not (
                attempt and verdict and verdict.result and verdict.answer
            ):
                continue
            key = (attempt.team or f"alone {person.number}", attempt.upload)
            if key in teams:
                teams[key].students.append(person.student)
                continue
            prose = list(_prose(gradebook, attempt, verdict.result, policy.exercises[name].blanks))
            lines, passages = self.read(verdict.result, prose)
            teams[key] = Answer(
                [person.student],
                is_earlier,
                verdict.result,
                lines,
                passages,
                attempts.team(history, name),
            )
            found.append(teams[key])
        return found

    def read(self, result: ExerciseResult, prose: list[str]) -> tuple[list[str], list[Passage]]:
        code, cells = result.code, result.cells
        for helper in (piece for piece in result.helpers if piece.kind == "code"):
            cells = (*(cells or [(1, 0)]), (code.count("\n") + 2, 0))
            code += f"\n# {helper.label}\n{helper.text}"
        file = File(code.encode(), "", cells)
        statements, lines = statements_of(file), code.split("\n")
        given = result.variant.values if result.variant else {}
        statements = [one for one in statements if not given_values.is_pasted(one, given)]
        if result.variant and result.variant.number not in self._variants:
            self._discount_text_of(result.variant)
        if result.variant:
            _blank_figures(statements)
        # Comments above all code are an editor's greeting, or a declaration that anyone may sign.
        start = min((one.lineno for one in statements if not isinstance(one, ast.Expr)), default=0)
        spans = {
            "the comments": [n for n, line in enumerate(lines, 1) if "#" in line and n > start]
        }
        has_long_string = '"""' in code or any(len(line) > LONG_STRING for line in lines)
        # Where the stub has a docstring, theirs may be an earlier wording of it.
        given_text = [
            one for name, one in _docstrings(statements).items() if name in self._documented
        ]
        for node in (part for one in statements if has_long_string for part in ast.walk(one)):
            if node in given_text or not isinstance(node, ast.Constant):
                continue
            if len(str(node.value)) > LONG_STRING:
                last = node.end_lineno or node.lineno
                spans[f"the text at line {node.lineno}"] = [*range(node.lineno, last + 1)]
        for number, text in enumerate(prose, 1):
            first = len(lines) + 2
            lines += ["", *text.split("\n")]
            spans[f"text cell {number}"] = [*range(first, len(lines) + 1)]
        passages = [of_names(statements), *of_code(statements, file, self._asked, given)]
        written = sorted(
            {n for one in passages for trait in one.traits.values() for n in trait.lines}
        )
        typed = [(n, lines[n - 1]) for n in written if lines[n - 1].strip() not in self._own_lines]
        typed = [(n, _FIGURE.sub("", text) if result.variant else text) for n, text in typed]
        passages.append(of_typing(typed))
        for title, numbers in spans.items():
            own = [
                (n, lines[n - 1]) for n in numbers if lines[n - 1].strip() not in self._own_lines
            ]
            if title == "the comments":
                own = [(n, text.partition("#")[2]) for n, text in own]
            passages.append(of_prose(title, [(n, _MATHS.sub("", text)) for n, text in own]))
        return lines, passages


def _blank_figures(statements: Sequence[ast.stmt]) -> None:
    """Two who have the same variant type the same numbers, which the rest of the class does not."""
    for node in (part for statement in statements for part in ast.walk(statement)):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = 0


def _docstrings(statements: Sequence[ast.stmt]) -> dict[str, ast.expr]:
    """By the name of a function or a class, and the file's own under no name."""
    bodies = {one.name: one.body for one in statements if isinstance(one, DEFINITIONS)}
    firsts = {name: body[0] for name, body in {"": statements, **bodies}.items() if body}
    return {
        name: first.value
        for name, first in firsts.items()
        if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
    }


def _prose(
    gradebook: Gradebook, attempt: Attempt, result: ExerciseResult, blanks: Collection[str]
) -> Iterator[str]:
    """The Markdown cells of a notebook, without those of any handout that the course has had."""
    for found in gradebook.upload(attempt.upload).files if result.cells else ():
        text = decode(found.content).text if found.origin == result.file else ""
        cells = notebook.from_json(text, "")[0].sheet if notebook.is_notebook(text) else ()
        yield from (cell.prose for cell in cells if cell.prose and cell.labels[0] not in blanks)
