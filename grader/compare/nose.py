"""The helpers of `nose.tools`, which old notebooks import. nose does not run on today's Python."""

import re
from collections.abc import Callable
from typing import Any
from unittest import TestCase

_case = TestCase()
_helpers: dict[str, Callable[..., Any]] = {
    re.sub("([A-Z])", r"_\1", name).lower(): getattr(_case, name)
    for name in dir(_case)
    if name.startswith("assert") and "_" not in name
}
_helpers |= {f"{name}s": helper for name, helper in _helpers.items() if name.endswith("_equal")}
_helpers |= {"ok_": _case.assertTrue, "eq_": _case.assertEqual}
globals().update(_helpers)
