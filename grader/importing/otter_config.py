"""An otter master's `# ASSIGNMENT CONFIG`."""

from pathlib import Path
from typing import Any

from grader.course.exercise import read_source
from grader.errors import nearest
from grader.importing import otter_code
from grader.importing.master import Cell, Master

# The assignment's settings and those under `generate`, in any version of otter. The first are
# either followed, or about a part of otter that something of ours stands in for.
_HONOURED = """config_file requirements files autograder_files student_files seed seed_variable
    tests generate show_question_points check_all_cell init_cell export_cell name assignment_name
    lang run_tests test_files strip_solutions_from_all_cells suppress_no_tests_warning"""
_IDLE = """overwrite_requirements environment solutions_pdf template_pdf save_environment variables
    ignore_modules runs_on python_version channel_priority_strict service show_stdout show_hidden
    show_all_public serialized_variables pdf pdfs token course_id assignment_id filtering pagebreaks
    autograder_dir miniconda_path logo print_summary print_score zips log_level warn_missing_pdf
    force_public_test_summary submit_blank_pdf_on_export_failure use_submission_pdf pdf_via_html"""
_CHANGE_MARKS = """plugins score_threshold points_possible points public_multiplier
    grade_from_log debug"""


def configure(master: Master, number: int, config: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings, with those of a `config_file`. Raises ValueError for bad ones."""
    folder = master.path.parent
    if config.get("config_file"):
        [path] = _existing(folder, config["config_file"])
        master.settings_files.append(path)
        config = _merged(otter_code.settings(read_source(path)), config)
    generate = config["generate"] if isinstance(config.get("generate"), dict) else {}
    master.files += _existing(folder, config.get("files"))
    master.student_files += _existing(folder, config.get("student_files"))
    master.hidden_files += _existing(folder, config.get("autograder_files"))
    master.hidden_files += _existing(folder, generate.get("files"))

    requirements = config.get("requirements") or []
    if isinstance(requirements, str):
        master.settings_files += _existing(folder, requirements)
        requirements = read_source(master.settings_files[-1]).splitlines()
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

    _name_the_rest(master, number, config | generate)
    return config


def student_seed(config: dict[str, Any]) -> int | None:
    seed = config.get("seed")
    return seed.get("student_value") if isinstance(seed, dict) else None


def conclude(master: Master, config: dict[str, Any], number: int) -> None:
    """Add what otter puts below the last cell."""
    master.checks_all = bool(config.get("check_all_cell"))
    export = config.get("export_cell")
    if isinstance(export, dict) and export.get("instructions"):
        text = f"## Submission\n\n{export['instructions']}"
        master.cells.append(Cell(number, {"cell_type": "markdown"}, text, text))


def _name_the_rest(master: Master, number: int, settings: dict[str, Any]) -> None:
    """Those that are not honoured."""
    idle = [f"`{key}`" for key, value in settings.items() if key in _IDLE.split() and value]
    if idle:
        master.note(number, f"These settings have no effect here: {', '.join(idle)}.")
    for key in (str(key) for key in settings if key not in f"{_HONOURED} {_IDLE}".split()):
        if key not in _CHANGE_MARKS.split():
            advice = nearest(key, _HONOURED.split())
            master.fault(number, f"The setting `{key}` is unknown, and is ignored.{advice}")
        elif settings[key]:
            master.fault(number, f"The setting `{key}` has no effect here, so marks may differ.")


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in shared.keys() & own if type(shared[key]) is type(own[key]) is dict}
    return shared | own | {key: shared[key] | own[key] for key in both}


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
