"""The fixtures and marks of a check, under the judge and under plain pytest alike.

Every pytest run in the environment loads this module, so it imports little.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pytest


class Run(NamedTuple):
    """What the judge lends to the one check that it is running."""

    student: Any
    reference: Path | None
    seed: int
    canvases: list[Any]


RUN = pytest.StashKey[Run]()
_REFERENCES = pytest.StashKey[Callable[[Path], ModuleType]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--student", type=Path, help="statgrade: run the checks on this file or folder, unconfined"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n): what a check is worth; 1 if not given")
    config.addinivalue_line("markers", "practice: show a failure again on public inputs")
    once: Callable[[Path], ModuleType] = cache(import_file)
    config.stash[_REFERENCES] = once


def import_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(path.stem, path)
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def seed_for(seed: str, exercise: str, check: str) -> int:
    """A hash, so that no check's inputs tell anything about the course's seed."""
    return int.from_bytes(sha256(f"{seed}/{exercise}/{check}".encode()).digest()[:16], "big")


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Any:
    """The student's module. Arguments and results are copied on their way in and out."""
    if RUN in request.config.stash:
        return request.config.stash[RUN].student
    from grader.judge import direct

    return direct.student(request.path, request.config.getoption("student"))


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest) -> ModuleType:
    """The reference solution. Only hidden checks have one."""
    stash = request.config.stash
    path = stash[RUN].reference if RUN in stash else request.path.with_name("reference.py")
    if path is None or not path.exists():
        pytest.fail("Only a hidden check has a reference: reference.py, in the same folder.")
    return stash[_REFERENCES](path)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A numpy generator that is the same for every student, and secret in a hidden check."""
    import numpy as np

    if RUN in request.config.stash:
        return np.random.default_rng(request.config.stash[RUN].seed)
    from grader.judge import direct

    return np.random.default_rng(direct.seed(request.path, request.node.name))


@pytest.fixture
def figure(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """Starts a figure for the student's report. Only those of public checks are shown."""
    from grader.judge.figures import Canvas

    canvases = request.config.stash[RUN].canvases if RUN in request.config.stash else []

    def start(*args: Any, **kwargs: Any) -> Canvas:
        canvases.append(canvas := Canvas(*args, **kwargs))
        return canvas

    return start
