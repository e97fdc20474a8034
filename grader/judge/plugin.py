"""The marks of a check, and its fixtures under plain `pytest`. The judge has its own.

Every pytest run in the environment loads this module, so it imports little.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--student", type=Path, help="statgrade: run the checks on this file or folder, unconfined"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n): what a check is worth; 1 if not given")
    config.addinivalue_line("markers", "practice: show a failure again on public inputs")
    config.addinivalue_line("markers", "question(name): the part of the exercise that it checks")
    config.addinivalue_line("markers", "manual(rubric): a person marks the question")
    config.addinivalue_line("markers", "imported(in_place, advice): a test from a notebook")


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The student's module. Arguments and results are copied on their way in and out."""
    from grader.judge.suite import direct

    with direct.student(request.path, request.config.getoption("student")) as module:
        yield module


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest, student: Any) -> Any:
    """The reference solution. Only hidden checks have one."""
    from grader.judge.suite import direct

    return direct.reference(request.path)


@pytest.fixture
def variant(request: pytest.FixtureRequest) -> Any:
    """The values that this student was dealt."""
    from grader.judge.suite import direct

    return direct.variant(request.path)


@pytest.fixture
def replace_data() -> None:
    pytest.skip("Only the grader can run an answer on other data.")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A numpy generator that is the same for every student, and secret in a hidden check."""
    from grader.judge.suite import direct

    return direct.rng(request.path, request.node.name)


@pytest.fixture
def figure() -> Callable[..., Any]:
    """Starts a figure for the student's report. Only those of public checks are shown."""
    from grader.judge.suite.figures import Canvas

    return Canvas
