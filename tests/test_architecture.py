"""Data flows one way, and so do imports."""

import ast
import graphlib
import re

import pytest
from support import BUILT_IN, ROOT

from grader.result import CheckResult, ExerciseResult, Result

# Each part may import those above it in this table, and no others.
BASICS = {
    "__all__",
    "__version__",
    "addresses",
    "atomic",
    "digest",
    "errors",
    "master",
    "resources",
    "result",
    "spreadsheet",
    "text",
}
MAY_IMPORT = {
    "wire": set(),
    "worker": {"wire"},
    "submissions": BASICS | {"wire"},
    "course": BASICS | {"wire", "submissions"},
    "lms": BASICS | {"submissions"},
    "sandbox": BASICS | {"wire", "worker", "course", "submissions"},
    "compare": BASICS | {"wire"},
    "judge": BASICS | {"wire", "worker", "course", "submissions", "sandbox", "compare"},
    "feedback": BASICS | {"wire", "course", "submissions", "sandbox", "compare", "judge"},
    "engine": BASICS | {"wire", "course", "submissions", "sandbox", "judge", "feedback"},
    "gradebook": BASICS | {"course", "submissions", "lms"},
    "reports": BASICS | {"submissions", "gradebook"},
    "importing": BASICS
    | {"wire", "course", "submissions", "sandbox", "judge", "feedback", "engine", "reports"}
    | {"lms"},
    "student": BASICS
    | {"wire", "worker", "course", "submissions", "sandbox", "judge", "engine", "reports"},
    "similarity": BASICS | {"course", "submissions", "gradebook"},
    "batch": BASICS
    | {"course", "submissions", "lms", "sandbox", "judge", "feedback", "engine"}
    | {"gradebook", "reports", "similarity"},
    "desk": BASICS | {"lms", "gradebook", "reports", "similarity", "batch"},
    "authoring": BASICS
    | {
        "lms",
        "sandbox",
        "wire",
        "compare",
        "course",
        "submissions",
        "judge",
        "feedback",
        "engine",
        "gradebook",
        "reports",
        "batch",
    },
    "server": BASICS
    | {"course", "submissions", "lms", "sandbox", "engine", "gradebook", "reports"}
    | {"student", "batch", "desk", "authoring"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (path[1] for path in paths if path[0] == "grader")


PARTS = [path for path in sorted(ROOT.glob("grader/[!_]*")) if path.stem != "cli"]


@pytest.mark.parametrize("part", PARTS, ids=lambda path: path.stem)
def test_a_part_imports_only_what_lies_upstream(part):
    files = part.rglob("*.py") if part.is_dir() else [part]
    used = {name for path in files for name in imported(path)}
    assert used - {part.stem} <= (BASICS if part.stem in BASICS else MAY_IMPORT[part.stem])


def test_imports_run_one_way():
    upstream = set(BASICS)
    for part, allowed in MAY_IMPORT.items():
        assert allowed <= upstream
        upstream.add(part)


def module_graph():
    """Imports inside functions and for type checking count too."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "grader").rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        graph[module] = {
            name if (name := f"{node.module}.{alias.name}") in paths else node.module
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("grader")
            for alias in node.names
        }
    return graph


def test_no_modules_import_each_other():
    graph = module_graph()
    assert "grader.judge.work" in graph["grader.engine"]
    graphlib.TopologicalSorter(graph).prepare()


def test_a_new_field_of_a_result_is_hidden_until_it_is_declared_public():
    hidden = {
        kind.__name__: set(kind.__struct_fields__) - set(kind.PUBLIC.split())
        for kind in (Result, ExerciseResult, CheckResult)
    }
    assert hidden == {
        "Result": set(),
        "ExerciseResult": {
            "fingerprint",
            "code",
            "cells",
            "helpers",
            "scans",
            "candidates",
            "unrecognised",
            "wrong_answers",
            "right_answers",
            "has_rivals",
            "stated_variant",
        },
        "CheckResult": {"secret", "exhibit", "whole_call", "cause", "as_run"},
    }


def test_the_framework_names_no_exercise():
    names = "|".join(exercise.name for exercise in BUILT_IN.exercises)
    for path in (ROOT / "grader").rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
        assert not [text for text in texts if re.search(rf"\b({names})\b", text)], path
