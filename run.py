"""Sets itself up in .venv, then runs the demo or the tests: python3 run.py demo|test [OPTIONS]"""

import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
COMMANDS = {
    "demo": (f"{ROOT}[demo]", ["grader", "demo"]),
    "test": (
        f"{ROOT}[test]",
        ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"],
    ),
}


def install(name: str, requirement: str) -> None:
    stamp, project = VENV / f"{name}.installed", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    # Debian and Ubuntu ship a Python without ensurepip, whose own pip can still do the work.
    own_pip = importlib.util.find_spec("ensurepip") is not None
    if not own_pip and not importlib.util.find_spec("pip"):
        sys.exit("This Python has no pip. On Debian or Ubuntu: sudo apt install python3-venv")
    print(f"Installing into {VENV} ...", flush=True)
    if not any(VENV.glob("*/pip*")):
        venv.create(VENV, with_pip=own_pip, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    if subprocess.call([*pip, "install", "--quiet", "--editable", requirement]):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_bytes(project)


def main() -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("statgrade needs Python 3.10 or later.")
    name, *options = sys.argv[1:] or [""]
    if name not in COMMANDS:
        sys.exit(__doc__)
    requirement, command = COMMANDS[name]
    install(name, requirement)
    return subprocess.call([PYTHON, "-m", *command, *options], cwd=ROOT if name == "test" else None)


if __name__ == "__main__":
    sys.exit(main())
