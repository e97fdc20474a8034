"""A class's answers to one exercise, as they are compared and shown."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.course.exercise import Exercise, read_source
from grader.gradebook import attempts
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.records import Attempt
from grader.gradebook.term import reckoned
from grader.result import ExerciseResult, Student
from grader.similarity.traits import Passage, of_code, of_prose, statements_of
from grader.submissions import notebook, steps
from grader.submissions.reads import IMPORTS, bound_by
from grader.submissions.submission import File
from grader.text import decode

LONG_STRING = 80  # characters, from which a string may be a written answer
_MATHS = re.compile(r"\$[^$]*\$|^.*[\\^].*$")


class Answer(NamedTuple):
    """That of one student, or of a team."""

    students: list[Student]
    is_earlier: bool  # it is from another term
    result: ExerciseResult
    lines: list[str]  # its code, and then its prose
    passages: list[Passage]

    @property
    def id(self) -> str:
        return ("earlier:" if self.is_earlier else "") + self.students[0].id


class Reader:
    """Reads the answers to one exercise, and leaves out what the course itself has written."""

    def __init__(self, exercise: Exercise) -> None:
        self._names = (exercise.name, *exercise.was)
        stub = steps.parse(exercise.file)
        self._asked = {
            name for one in stub if not isinstance(one, IMPORTS) for name in bound_by(one)
        }
        given = [exercise.stub.parent / name for name in exercise.given_files]
        code = [exercise.stub, exercise.reference, *exercise.alternatives, *exercise.mistakes]
        code += [exercise.public_checks, *(path for path in given if path.suffix == ".py")]
        files = [notebook.own_file(read_source(path)) for path in code if path.exists()]
        texts = [exercise.statement, *(cell.prose or "" for one in files for cell in one.sheet)]
        texts += [read_source(one) for one in (exercise.lesson, exercise.hint_file) if one.exists()]
        blocks = (block for text in texts for block in re.findall(r"(?s)```\w*\n(.*?)```", text))
        files += [File(block.encode(), "") for block in blocks]
        texts += [file.source for file in files]
        self._own_lines = {line.strip() for text in texts for line in text.split("\n")}
        passages = [of_prose("", [*enumerate(text.split("\n"))]) for text in texts]
        for file in files:
            passages += of_code(statements_of(file), file, self._asked, keeps_all=True)
        self.course = {key for passage in passages for key in passage.traits}

    def answers(self, gradebook: Gradebook, *, is_earlier: bool = False) -> list[Answer]:
        policy, found = gradebook.policy(), list[Answer]()
        name = next((name for name in self._names if name in policy.exercises), None)
        has_best = any(rules.counts == "best" for rules in policy.rules.values())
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
            prose = list(_prose(gradebook, attempt, verdict.result))
            lines, passages = self.read(verdict.result, prose)
            teams[key] = Answer([person.student], is_earlier, verdict.result, lines, passages)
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
        spans = {"the comments": [n for n, line in enumerate(lines, 1) if "#" in line]}
        has_long_string = '"""' in code or any(len(line) > LONG_STRING for line in lines)
        for node in (part for one in statements if has_long_string for part in ast.walk(one)):
            if isinstance(node, ast.Constant) and len(str(node.value)) > LONG_STRING:
                last = node.end_lineno or node.lineno
                spans[f"the text at line {node.lineno}"] = [*range(node.lineno, last + 1)]
        for number, text in enumerate(prose, 1):
            first = len(lines) + 2
            lines += ["", *text.split("\n")]
            spans[f"text cell {number}"] = [*range(first, len(lines) + 1)]
        passages = of_code(statements, file, self._asked, given)
        for title, numbers in spans.items():
            own = [
                (n, lines[n - 1]) for n in numbers if lines[n - 1].strip() not in self._own_lines
            ]
            if title == "the comments":
                own = [(n, text.partition("#")[2]) for n, text in own]
            passages.append(of_prose(title, [(n, _MATHS.sub("", text)) for n, text in own]))
        return lines, passages


def _prose(gradebook: Gradebook, attempt: Attempt, result: ExerciseResult) -> Iterator[str]:
    """The Markdown cells of a notebook."""
    for found in gradebook.upload(attempt.upload).files if result.cells else ():
        text = decode(found.content).text if found.origin == result.file else ""
        if notebook.is_notebook(text):
            yield from (cell.prose for cell in notebook.from_json(text, "")[0].sheet if cell.prose)
