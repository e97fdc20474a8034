"""The passages of a course that are secret, and that are long enough to be known again."""

import ast
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from grader.course import answers, masters
from grader.course.exercise import Exercise, read_source
from grader.submissions import steps
from grader.submissions.magics import as_python
from grader.submissions.notebook import STAMP, is_notebook, own_file, read_notebook
from grader.submissions.reads import DEFINITIONS, IMPORTS, bound_by
from grader.submissions.submission import File

# In words and signs. Shorter code is written in the same way by anyone.
WHOLE_ANSWER, WHOLE_CHECK, LONG_VALUE, RUN_OF_LINES = 7, 12, 14, 30
SENTENCE = 10  # words
SHORTEST_TEXT = 16  # characters

_TOKEN = re.compile(r"\w+|[^\w\s]")
_WORD, _MATHS = re.compile(r"[^\W\d_]{2,}"), re.compile(r"\$+[^$]*\$+")
_PROSE = ("the written solution", "a marking scheme")
_FETCH = re.compile(r"\s*(\w+) = student\.\1")

# Where it is looked for. A short answer to one exercise is often a given line of another, and
# public checks have lines in common with hidden ones.
Reach = Literal["anywhere", "but in other exercises", "but in checks", "in its stub"]


class Passage(NamedTuple):
    text: str
    kind: str  # such as "the solution"
    reach: Reach = "anywhere"

    @property
    def is_code(self) -> bool:
        return self.kind in ("the solution", "a hidden check")


def squeezed(text: str) -> str:
    """Its words and signs, whatever its layout, case, brackets, quotes and emphasis."""
    tokens = _TOKEN.findall(re.sub(r"""[(),"'`\\]|\*+""", " ", _as_typed(text).casefold()))
    return f" {' '.join(tokens)} " if tokens else ""


def _as_typed(text: str) -> str:
    """A word processor curls quotes and lengthens dashes."""
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("‘’“”–—", "''\"\"--"))


def is_written_in(code: str, text: str) -> bool:
    """With its own case, brackets and stars, since `a + b / 2` does not give away `(a + b) / 2`."""
    tokens = _TOKEN.findall(re.sub(r"""[,"'`\\]""", " ", code))
    return bool(re.search(r"""[\s(),"'`\\]*""".join(map(re.escape, tokens)), text))


def without_comments(text: str) -> str:
    return re.sub(r"#.*", "", text)


def passages_of(exercise: Exercise) -> Iterator[Passage]:
    if not exercise.reference.exists():
        return
    is_made = bool(masters.read_record(exercise.solution).files)
    given = _given(exercise) if is_made else _cells(exercise.source)
    # An imported master may give a result again further down, for those who did not get it.
    may_repeat = is_made and not exercise.master_folder.is_dir()
    starts = _starts_of_answers(exercise) if is_made else given
    if may_repeat:  # but not a whole function
        nodes = (node for text in given for node in _parse(text))
        starts += [ast.unparse(node) for node in nodes if not isinstance(node, DEFINITIONS)]
    public = squeezed(without_comments("\n".join(given))) if is_made else ""
    prose = set(_cells(exercise.source, "markdown"))
    in_code = squeezed(without_comments("\n".join(one for one in given if one not in prose)))
    checks = [read_source(path) for path in (exercise.public_checks,) if is_made and path.exists()]
    in_checks = squeezed(without_comments("".join(checks)))
    for passage in (*_solutions(exercise, starts, given), *_checks(exercise, given)):
        text = squeezed(without_comments(passage.text))
        # A short text may be one of the statement's options, or a line of its checklist.
        may_be_stated = passage.kind in _PROSE and not _is_long(passage.text)
        repeated = "" if passage.kind == "the solution" else in_checks
        is_function = passage.kind == "the solution" and passage.text.startswith(("def ", "class "))
        may_be_given = (may_repeat and not is_function) or may_be_stated
        # The prose may dictate a value, but a calculation may be given again only as code.
        is_worked_out = passage.kind == "the solution" and "(" in passage.text
        allowed = in_code if is_worked_out else public
        is_public = text in (allowed if may_be_given else repeated)
        if text and (passage.reach == "in its stub" or not is_public):
            yield passage._replace(text=passage.text.strip())


def _starts_of_answers(exercise: Exercise) -> list[str]:
    """What students get in the cells that hold a solution."""
    marks = (cell["metadata"].get(STAMP, {}) for cell in _reference_cells(exercise))
    return [mark["given"] for mark in marks if mark]


def _reference_cells(exercise: Exercise) -> list[dict[str, Any]]:
    source = read_source(exercise.reference)
    return list(read_notebook(source)["cells"]) if is_notebook(source) else []


def _given(exercise: Exercise) -> list[str]:
    """What the master gives to students, whatever has been done to the stub since."""
    cells = _reference_cells(exercise)
    marks = [cell["metadata"].get(STAMP, {}) for cell in cells]
    if not any(marks):
        return _cells(exercise.source)
    texts = [mark.get("given", cell["source"]) for cell, mark in zip(cells, marks, strict=True)]
    has_checks = exercise.public_checks.exists()
    return [*texts, read_source(exercise.public_checks)] if has_checks else texts


def _solutions(exercise: Exercise, starts: list[str], given: list[str]) -> Iterator[Passage]:
    """`starts` is the part of all that is `given` with which an answer may share its text."""
    kind = "the solution"
    stub = [*given, *(one.decode(errors="replace") for one in exercise.starting_files.values())]
    asked = {name for node in steps.parse(exercise.file) for name in bound_by(node)}
    known = {ast.unparse(node) for text in stub for node in _parse(text)}
    marked = [cell for cell in _reference_cells(exercise) if STAMP in cell["metadata"]]
    solved = {ast.unparse(node) for cell in marked for node in _parse(cell["source"])}
    known -= solved - {ast.unparse(node) for text in starts for node in _parse(text)}
    for statement in _solved_statements([cell["source"] for cell in marked], stub):
        yield Passage(statement, kind, "but in other exercises")
    own_files = [path for path in exercise.reference_files.values() if path.suffix == ".py"]
    for path in (exercise.reference, *exercise.alternatives, *own_files):
        file = own_file(read_source(path))
        lines = file.source.split("\n")
        for cell in _cells(read_source(path), "code"):
            yield from (Passage(run, kind) for run in _runs(cell.split("\n"), stub))
        for node in steps.parse(file):
            is_asked = bound_by(node) & asked or path in own_files
            if is_asked and ast.unparse(node) not in known and not isinstance(node, IMPORTS):
                for text in _forms(node, lines):
                    if _size(text) >= WHOLE_ANSWER:
                        yield Passage(text, kind, "but in other exercises")
        prose = {cell.prose for cell in file.sheet if cell.prose}
        yield from _prose(prose - set(map(str.strip, given)), "the written solution")
    for name, path in exercise.reference_files.items():
        if path.suffix != ".py" and path.read_bytes() != exercise.starting_files.get(name):
            yield from _prose([read_source(path)[:2000].rpartition("\n")[0]], kind)
    yield from (Passage(source, kind, "in its stub") for source in _unmarked(exercise))
    account = exercise.solution / "solution.md"
    if account.exists():
        statement = squeezed(exercise.statement)
        # A hint may share a sentence with it, so only its whole paragraphs are secret.
        for paragraph in filter(_is_long, without_comments(read_source(account)).split("\n\n")):
            if squeezed(paragraph) not in statement:
                yield Passage(paragraph, "the worked solution")


def _solved_statements(cells: list[str], given: list[str]) -> Iterator[str]:
    """The longer ones of a master's answers, at any depth, that students do not get as code."""
    known = {ast.unparse(node) for text in given for node in _statements(text)}
    for source in cells:
        for node in _statements(source):
            text = next(_forms(node, source.split("\n")))
            is_own = ast.unparse(node) not in known and not isinstance(node, IMPORTS)
            if is_own and _size(text) >= LONG_VALUE:
                yield text


def _statements(text: str) -> list[ast.stmt]:
    nodes = (node for top in _parse(text) for node in ast.walk(top))
    return [node for node in nodes if isinstance(node, ast.stmt)]


def _checks(exercise: Exercise, given: list[str]) -> Iterator[Passage]:
    # An nbgrader cell has a visible part too.
    cells = _reference_cells(exercise)
    tests = [cell["source"] for cell in cells if "check" in cell["metadata"].get("tags", ())]
    visible = {line.strip() for source in tests for line in source.split("\n")}
    for source in masters.read_record(exercise.solution).hidden:
        source = "\n".join(line for line in source.split("\n") if line.strip() not in visible)
        if _size(source) >= WHOLE_ANSWER:
            yield Passage(source, "a hidden check", "but in other exercises")
    stated = squeezed("\n".join(given))  # a check may set up just what the statement says
    for path in exercise.hidden_checks:
        lines = ["" if _FETCH.fullmatch(line) else line for line in read_source(path).split("\n")]
        runs = (run for run in _runs(lines, given) if squeezed(run) not in stated)
        yield from (Passage(run, "a hidden check", "but in checks") for run in runs)
        for node in answers.parse(path).body:
            if not (isinstance(node, ast.FunctionDef) and node.name.startswith("test")):
                continue
            if any("manual" in ast.unparse(mark) for mark in node.decorator_list):
                yield from _prose(_scheme(node), "a marking scheme", "but in other exercises")
                continue
            for text in _forms(node, read_source(path).split("\n")):
                if _size(text) >= WHOLE_CHECK:
                    reach: Reach = "anywhere" if text.startswith("def ") else "but in checks"
                    yield Passage(text, "a hidden check", reach)


def _scheme(check: ast.FunctionDef) -> Iterator[str]:
    """The items of its rubric, and the paragraphs of its docstring below the title."""
    for part in (part for mark in check.decorator_list for part in ast.walk(mark)):
        if isinstance(part, ast.Dict):
            yield from (str(key.value) for key in part.keys if isinstance(key, ast.Constant))
    yield from (ast.get_docstring(check) or "").split("\n\n")[1:]


def _unmarked(exercise: Exercise) -> list[str]:
    """The cells that a master calls its solution, and yet has no marker to take out."""
    cells = _reference_cells(exercise)
    return [cell["source"] for cell in cells if cell["metadata"].get(STAMP, {}).get("unmarked")]


def _forms(node: ast.stmt, lines: list[str]) -> Iterator[str]:
    """Its whole text, and also a definition's body or a long value."""
    yield "\n".join(lines[node.lineno - 1 : node.end_lineno])
    if isinstance(node, ast.Assign) and _size(ast.unparse(node.value)) >= LONG_VALUE:
        yield ast.unparse(node.value)
    if isinstance(node, DEFINITIONS):
        body = node.body[1:] if ast.get_docstring(node) else node.body
        if body and body[0].lineno > node.lineno:
            yield "\n".join(lines[body[0].lineno - 1 : node.end_lineno])


def _runs(lines: list[str], given: list[str]) -> Iterator[str]:
    """From each line that the stub has not, the shortest run of such lines that is long enough."""
    known = {squeezed(line) for text in given for line in without_comments(text).split("\n")}
    run: list[str] = []
    for line in filter(str.strip, map(without_comments, lines)):
        is_usual = squeezed(line) in known or line.lstrip().startswith(("import ", "from ", "@"))
        run = [] if is_usual else [*run, line]
        while sum(map(_size, run)) >= RUN_OF_LINES:
            yield "\n".join(run)
            del run[0]


def _prose(texts: Iterable[str], kind: str, reach: Reach = "anywhere") -> Iterator[Passage]:
    """Each text as a whole, and each of its longer sentences."""
    for text in map(without_comments, texts):
        sentences = filter(_is_long, re.split(r"(?<=[.?!])\s+|\n\n", text))
        yield from (Passage(sentence.rstrip(".?!"), kind) for sentence in sentences)
        if len("".join(text.split())) >= SHORTEST_TEXT:
            yield Passage(text.strip().rstrip(".?!"), kind, reach)


def _is_long(prose: str) -> bool:
    return len(_WORD.findall(_MATHS.sub("", prose))) >= SENTENCE


def _cells(source: str, only: str = "") -> list[str]:
    if not is_notebook(source):
        return [source]
    cells = read_notebook(source)["cells"]
    return [cell["source"] for cell in cells if only in ("", cell["cell_type"])]


def _parse(text: str) -> list[ast.stmt]:
    return steps.parse(File("\n".join(as_python(text)).encode(), ""))


def _size(text: str) -> int:
    return len(_TOKEN.findall(without_comments(text)))
