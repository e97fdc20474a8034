"""An otter master's `# ASSIGNMENT CONFIG`, and how points are shared among a question's tests."""

from pathlib import Path
from typing import Any

from grader.course.exercise import read_source
from grader.importing import otter_code
from grader.importing.master import Master, Remark, is_points


def configure(master: Master, number: int, config: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings, with those of a `config_file`. Raises ValueError for bad ones."""
    folder = master.path.parent
    if config.get("config_file"):
        [path] = _existing(folder, config["config_file"])
        config = otter_code.settings(read_source(path)) | config
    generate = config["generate"] if isinstance(config.get("generate"), dict) else {}
    master.files += _existing(folder, config.get("files"))
    master.files += _existing(folder, config.get("student_files"))
    master.hidden_files += _existing(folder, config.get("autograder_files"))
    master.hidden_files += _existing(folder, generate.get("files"))

    requirements = config.get("requirements") or []
    if isinstance(requirements, str):
        requirements = read_source(_existing(folder, requirements)[0]).splitlines()
    if not isinstance(requirements, list):
        raise ValueError("`requirements` must be a list of packages, or a file's name. Mend it.")
    master.requirements += map(str, requirements)

    seed = config.get("seed")
    if isinstance(seed, dict) and seed.get("variable"):
        master.pinned[str(seed["variable"])] = _seed(seed.get("autograder_value"))
    elif generate.get("seed") is not None and generate.get("seed_variable"):
        master.pinned[str(generate["seed_variable"])] = _seed(generate["seed"])
    elif generate.get("seed", seed) is not None:
        master.seed = _seed(generate.get("seed", seed))

    for key in ("plugins", "score_threshold", "points_possible"):
        if config.get(key) or generate.get(key):
            master.remarks.append(Remark(number, f"The setting `{key}` has no effect here."))
    return config


def student_seed(config: dict[str, Any]) -> int | None:
    seed = config.get("seed")
    return seed.get("student_value") if isinstance(seed, dict) else None


def is_exception_format(config: dict[str, Any]) -> bool:
    tests = config.get("tests")
    return isinstance(tests, dict) and tests.get("ok_format") is False


def shares(total: Any, stated: list[Any]) -> list[float]:
    """Each test's points, from the question's and from those that tests state for themselves."""
    if isinstance(total, dict) and is_points(total.get("each")):
        total = total["each"] * len(stated)
    if isinstance(total, list):
        if len(total) != len(stated):
            raise ValueError(
                f"`points` lists {len(total)} numbers for {len(stated)} tests. Make them agree."
            )
        total, stated = None, total
    if not all(one is None or is_points(one) for one in (total, *stated)):
        raise ValueError("`points` must be a number, 0 or more. Mend it.")
    taken = sum(one or 0 for one in stated)
    if total is None:
        total = taken or 1
    if taken > total + 1e-9:
        raise ValueError(f"its tests have {taken:g} points, but it has {total:g}. Mend either.")
    left = max(total - taken, 0)
    return [left / stated.count(None) if one is None else one for one in stated]


def _existing(folder: Path, names: Any) -> list[Path]:
    names = names if isinstance(names, list) else [names] if names else []
    paths = [folder / str(name) for name in names]
    for path in (path for path in paths if not path.exists()):
        raise ValueError(f"it names {path}, which is missing. Put it there, or remove the line.")
    return paths


def _seed(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < 2**32:
        raise ValueError("its seed must be a whole number, 0 or more. Mend it.")
    return value
