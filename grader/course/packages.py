"""The packages that a course's students may import."""

import sys
from collections.abc import Collection
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ALWAYS = ("numpy", "sympy", "mpmath", "grader", "pytest", "IPython")


def is_provided(module: str, packages: Collection[str]) -> bool:
    if module in sys.stdlib_module_names or module in ALWAYS:
        return True
    declared = {canonicalize_name(Requirement(one).name) for one in packages}
    providers = [module, *_providers().get(module, ())] if declared else []
    return any(canonicalize_name(name) in declared for name in providers)


@cache
def _providers() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
