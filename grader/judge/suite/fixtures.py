"""The fixtures of a check that the judge runs. Those under plain `pytest` are in `plugin`."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pytest

from grader.course.exercise import Exercise, read_source
from grader.judge import plugin
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.inputs import as_files
from grader.judge.calls.module import Student
from grader.judge.suite.figures import Canvas
from grader.judge.suite.model_answer import Reference
from grader.judge.suite.variant import VariantValues


class CheckInputs(NamedTuple):
    """What the judge lends to the one check that it is running."""

    conversation: Conversation
    reference: Callable[[], Reference]
    seed: int  # of `rng`
    canvases: list[Canvas]


class Captured(NamedTuple):
    out: str
    err: str


class Capture:
    """As pytest's `capsys`, which works only inside pytest's own run."""

    def __init__(self) -> None:
        self.out, self.err = io.StringIO(), io.StringIO()

    def readouterr(self) -> Captured:
        captured = Captured(self.out.getvalue(), self.err.getvalue())
        for stream in (self.out, self.err):
            stream.seek(0)
            stream.truncate()
        return captured


class Fixtures:
    """They avoid `request`, which is slow to make."""

    inputs: CheckInputs
    pytest_configure = staticmethod(plugin.pytest_configure)

    @pytest.fixture(scope="module")
    def student(self) -> Any:
        return Student(self.inputs.conversation)

    @pytest.fixture(scope="module")
    def reference(self) -> Reference:
        return self.inputs.reference()

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.inputs.seed)

    @pytest.fixture
    def variant(self) -> VariantValues:
        return VariantValues(self.inputs.conversation.work.exercise)

    @pytest.fixture
    def replace_data(self, reference: Reference) -> Callable[[dict[str, Any]], None]:
        def replace(files: dict[str, Any]) -> None:
            data = as_files(files)
            _require_within_reach(data, self.inputs.conversation.work.exercise)
            self.inputs.conversation.replace_data(data)
            reference._replace_data(data)

        return replace

    @pytest.fixture
    def tmp_path(self) -> Path:
        """One that the student's code can read and write."""
        return self.inputs.conversation.new_folder()

    @pytest.fixture(scope="session")
    def tmp_path_factory(self) -> Any:
        return SimpleNamespace(mktemp=lambda *args, **kwargs: self.inputs.conversation.new_folder())

    @pytest.fixture
    def capsys(self) -> Iterator[Capture]:
        capture = Capture()
        with contextlib.redirect_stdout(capture.out), contextlib.redirect_stderr(capture.err):
            yield capture

    @pytest.fixture
    def capfd(self, capsys: Capture) -> Capture:
        return capsys

    @pytest.fixture
    def figure(self) -> Callable[..., Canvas]:
        def start(*args: Any, **kwargs: Any) -> Canvas:
            self.inputs.canvases.append(canvas := Canvas(*args, **kwargs))
            return canvas

        return start


def _require_within_reach(data: Mapping[str, bytes], exercise: Exercise) -> None:
    """A module of the course that looks beside its own file would go on finding the old data."""
    for module in (name for name in exercise.given_files if name.endswith(".py")):
        source = read_source(exercise.stub.parent / module)
        for name in data if "__file__" in source else ():
            if name.rpartition("/")[2] in source:
                pytest.fail(f"{module} must open {name} by that path, and not through `__file__`.")
