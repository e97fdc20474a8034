"""One exercise, and where each of its parts lies."""

import ast
import re
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.course.settings import ExerciseSettings, Limits

_DOCSTRING = re.compile(r'\A(?:\s*#.*\n)*\s*r?"""(?s:(.*?))"""')


class Exercise(Struct, frozen=True, dict=True):
    root: Path
    chapter: str
    name: str
    seconds: float = 5
    memory_mb: int = 512
    file_mb: int = 10
    load_seconds: float = 30
    forbid: tuple[str, ...] = ()

    def with_settings(self, settings: Limits) -> "Exercise":
        given = {name: value for name, value in asdict(settings).items() if value is not None}
        if settings.seconds and not settings.load_seconds:
            given["load_seconds"] = max(self.load_seconds, settings.seconds)
        return replace(self, **given)

    @property
    def settings(self) -> ExerciseSettings:
        return ExerciseSettings(
            **{name: getattr(self, name) for name in ExerciseSettings.__struct_fields__}
        )

    # What a student may see.

    @property
    def stub(self) -> Path:
        return self.root / "exercises" / self.chapter / f"{self.name}.py"

    @property
    def public_checks(self) -> Path:
        return self.stub.parent / "checks" / f"test_{self.name}.py"

    @property
    def released_mistakes(self) -> Path:
        return self.stub.parent / "checks" / f"{self.name}.mistakes.json"

    @property
    def released_stub(self) -> Path:
        """In a handout, the stub as it was before the student began."""
        return self.stub.parent / "checks" / f"{self.name}.stub"

    @property
    def hint_file(self) -> Path:
        return self.stub.parent / "hints" / f"{self.name}.md"

    @property
    def lesson(self) -> Path:
        return self.stub.parent / "lesson.md"

    @property
    def public_files(self) -> list[Path]:
        """Its own, and what the checks of its chapter share: a conftest.py, or data."""
        shared = [self.root / "exercises" / "conftest.py", self.stub.parent / "conftest.py"]
        shared += [p for p in self.public_checks.parent.glob("*") if not p.name.startswith("test_")]
        return _files([self.stub, self.public_checks, self.hint_file, self.lesson, *shared])

    # What they may not.

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / self.chapter / self.name

    @property
    def reference(self) -> Path:
        return self.solution / "reference.py"

    @property
    def hidden_checks(self) -> list[Path]:
        return sorted(self.solution.glob("test_*.py"))

    @property
    def mistakes(self) -> list[Path]:
        return sorted(self.solution.glob("mistakes/*.py"))

    @property
    def alternatives(self) -> list[Path]:
        return sorted(self.solution.glob("alternatives/*.py"))

    @property
    def hidden_files(self) -> list[Path]:
        shared = [folder / "conftest.py" for folder in self.solution.parents[:2]]
        return _files([*self.solution.rglob("*"), *shared])

    @cached_property
    def source(self) -> str:
        return read_source(self.released_stub if self.released_stub.exists() else self.stub)

    @property
    def statement(self) -> str:
        return docstring(self.source)

    @property
    def title(self) -> str:
        return self.statement.partition("\n")[0].strip("# ") or self.name

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        """The stub's functions. A self-learner writes in the stub, so it may not parse."""
        try:
            return signatures(self.source)
        except (SyntaxError, ValueError):
            return {}

    @property
    def hints(self) -> list[str]:
        """The items of the numbered list in the hint file."""
        text = read_source(self.hint_file) if self.hint_file.exists() else ""
        return [" ".join(hint.split()) for hint in re.split(r"(?m)^\d+\.\s", text)[1:]]


def _files(paths: list[Path]) -> list[Path]:
    return [p for p in paths if p.is_file() and p.suffix != ".pyc" and not p.name.startswith(".")]


def read_source(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")


def docstring(source: str) -> str:
    """Found by pattern, so that a syntax error further down does not hide it."""
    found = _DOCSTRING.match(source)
    return found[1].strip() if found else ""


def signatures(source: str) -> dict[str, list[str]]:
    return {
        node.name: [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }
