"""A pytest session that has collected some checks, and runs each of them again and again."""

import contextlib
import io
import os
import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from grader.course.course import seed_for
from grader.errors import GraderError
from grader.judge.suite.fixtures import Fixtures
from grader.judge.suite.leftovers import Watch

# These report on a run, or keep files for one, and have no use here.
_UNUSED = """cacheprovider capture faulthandler logging warnings junitxml doctest pastebin stepwise
    setuponly setupplan unraisableexception threadexception"""
_FOR_COLLECTING_ONLY = ("terminalreporter", "assertion", "session", "subtests")


class Session:
    """It is also a plugin of the pytest that it starts."""

    def __init__(self, root: Path, seeds: dict[Path, str]) -> None:
        """`seeds` has the files, each with the seed of what it draws at its top level."""
        self.fixtures = Fixtures()
        self.items: list[pytest.Function] = []
        self._seeds = seeds
        self._problems: list[str] = []
        self._error: BaseException | None = None
        options = [
            *(f"-pno:{name}" for name in _UNUSED.split()),
            *("--disable-plugin-autoload", "--import-mode=importlib", "--strict-markers"),
            *(
                "--tb=short",
                "-c",
                os.devnull,
                f"--rootdir={root}",
                f"--confcutdir={root}",
            ),
        ]
        with _apart(root) as modules, contextlib.redirect_stderr(io.StringIO()) as complaints:
            code = pytest.main([*options, *map(str, seeds)], [self, self.fixtures])
        if code == pytest.ExitCode.INTERRUPTED and not self._problems:
            raise KeyboardInterrupt
        # Without every check the maximum is unknown, so no mark could be right.
        if self._problems or code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            cause = self._problems[0] if self._problems else complaints.getvalue().strip()
            raise GraderError(f"The course's checks are broken. {cause}")
        for item in self.items[:1]:
            plugins = item.config.pluginmanager
            for name in filter(plugins.has_plugin, _FOR_COLLECTING_ONLY):
                plugins.unregister(name=name)
        checks = {item.module for item in self.items}
        shared = [module for module in modules if module not in checks]
        self.sources = [Path(str(module.__file__)) for module in shared]  # that the checks import
        self._watches = {
            module: Watch(
                [module, *shared],
                [
                    one.callspec.params
                    for one in self.items
                    if one.module is module and hasattr(one, "callspec")
                ],
            )
            for module in checks
        }

    def run(self, item: pytest.Function) -> None:
        """Raises what the check raises. No fixture, whatever its scope, outlives the run."""
        self._error = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if self._error:
            raise self._error

    def is_spoilt(self, item: pytest.Function) -> bool:
        """Whether an earlier run has left something that this check could meet."""
        return self._watches[item.module].is_changed()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.path in self._seeds:
            seed_global_generators(seed_for(self._seeds[collector.path], collector.path.name, ""))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            last_lines = str(report.longrepr).strip().splitlines()[-4:]
            self._problems.append("\n".join([f"{report.nodeid} cannot be collected:", *last_lines]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.items = [item for item in session.items if isinstance(item, pytest.Function)]
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """pytest's own report would spend more time on a traceback than the check took."""
        if call.excinfo and not self._error:
            self._error = call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        assert call.when != "collect"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)


def seed_global_generators(seed: int) -> None:
    """For a check that draws from `random` or `np.random`, and not from `rng`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextlib.contextmanager
def _apart(root: Path) -> Iterator[list[ModuleType]]:
    """Keep the caller's pytest settings out, and this collection's traces in.

    At its end, the list holds the course's modules that were imported.
    """
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")}
    before = set(sys.modules)
    own: list[ModuleType] = []
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield own
    finally:
        os.environ.update(hidden)
        for name in set(sys.modules) - before:
            path = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "/")
            is_own = path.parent == root or any(
                path.is_relative_to(root / part) for part in ("exercises", "solutions")
            )
            if is_own:
                own.append(sys.modules[name])
            if is_own or name.partition(".")[0] in ("exercises", "solutions", "conftest"):
                del sys.modules[name]
