"""Data flows one way, and so do imports."""

import ast
import re

import pytest
from support import BUILT_IN, ROOT

RECORDS = {"__version__", "atomic", "errors", "resources", "result", "submission"}
MAY_IMPORT = {
    "worker": set(),
    "course": RECORDS,
    "intake": RECORDS,
    "reports": RECORDS,
    "compare": {"worker"},
    "judge": RECORDS | {"worker", "course", "compare"},
    "student": RECORDS | {"course", "intake", "judge", "reports"},
    "batch": RECORDS | {"worker", "course", "intake", "judge", "reports"},
    "exports": RECORDS | {"intake", "batch"},
    "authoring": RECORDS | {"course", "judge", "batch", "reports"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (path[1] for path in paths if path[0] == "grader")


@pytest.mark.parametrize(
    "folder",
    [p.parent.name for p in sorted(ROOT.glob("grader/*/__init__.py")) if p.parent.name != "cli"],
)
def test_a_folder_imports_only_what_lies_upstream(folder):
    used = {name for path in (ROOT / "grader" / folder).rglob("*.py") for name in imported(path)}
    assert used - {folder} <= MAY_IMPORT[folder]


def test_the_framework_names_no_exercise():
    names = "|".join(exercise.name for exercise in BUILT_IN.exercises)
    for path in (ROOT / "grader").rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
        assert not [text for text in texts if re.search(rf"\b({names})\b", text)], path
