"""The grader's own names in a master's tests, for while its author runs it in Jupyter.

When work is graded, the judge gives a test the real ones in their place.
"""

import sys
from typing import Any

import numpy as np

student = reference = sys.modules["__main__"]
rng = np.random.default_rng()


def replace_data(files: dict[str, Any]) -> None:
    print(f"{', '.join(files)} stays as it is here. `grader verify` runs this test on other data.")
