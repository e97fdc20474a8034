"""What a worker inherits where the course's opening cells were run before it was made."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from grader.worker.console import Console
from grader.worker.shadows import Shadows


class Opened(NamedTuple):
    until: int  # the statements above this line have been run
    module: ModuleType
    shadows: Shadows
    console: Console
    restore_chance: Callable[[], None]
    stage: Path  # where the stub lay, from which their functions were compiled
    scratch: str  # where they ran
