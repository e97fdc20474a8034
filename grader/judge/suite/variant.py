"""The `variant` of a check."""

from typing import Any

import pytest

from grader.course.exercise import Exercise
from grader.worker.loader import evaluated


class VariantValues(dict[str, Any]):
    """Each is reached as `variant.n` or as `variant["n"]`."""

    def __init__(self, exercise: Exercise) -> None:
        if not exercise.dealt.number:
            pytest.fail(f"{exercise.name} has no variant here. Check it with `grader verify`.")
        super().__init__(evaluated(exercise.dealt.values))
        vars(self).update(self)
