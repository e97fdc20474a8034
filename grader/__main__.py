import sys
from pathlib import Path

# `python -m` puts the current folder first on the path, and it may hold a student's numpy.py.
sys.path[:] = [entry for entry in sys.path[:1] if Path(entry) != Path.cwd()] + sys.path[1:]

from grader.cli import main  # noqa: E402

if __name__ == "__main__":
    main(prog_name="grader")
