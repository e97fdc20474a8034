"""The packages that a course's students may import."""

import shlex
import sys
from collections.abc import Collection
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader.errors import GraderError

ALWAYS = ("numpy", "sympy", "mpmath", "grader", "pytest", "IPython", "otter")
# Importing one of these packages alone leaves most of the waiting to each worker.
_USUAL_PARTS = {
    "matplotlib": "matplotlib.pyplot matplotlib.backends.backend_agg",
    "scipy": "scipy.stats scipy.optimize scipy.linalg scipy.integrate scipy.interpolate",
    "sklearn": """sklearn.linear_model sklearn.model_selection sklearn.metrics sklearn.cluster
        sklearn.pipeline sklearn.ensemble sklearn.neighbors""",
    "statsmodels": "statsmodels.api statsmodels.formula.api",
}
_MODULE_OF = {
    "scikit-learn": "sklearn",
    "scikit-image": "skimage",
    "pillow": "PIL",
    "pyyaml": "yaml",
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "python-dateutil": "dateutil",
}


def require_installed(packages: Collection[str]) -> None:
    """Without one of them, right work would fail."""
    if absent := missing(packages):
        command = install_command(absent)
        raise GraderError(f"The course needs {', '.join(absent)}. Install it with: {command}")


def missing(packages: Collection[str]) -> list[str]:
    return [one for one in packages if _applies(one) and not is_installed(one)]


def install_command(packages: Collection[str]) -> str:
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])


def versions(packages: Collection[str]) -> list[str]:
    return [f"{one} {version(one)}" for one in packages]


def modules(packages: Collection[str]) -> list[str]:
    """The top-level modules of these packages."""
    return [module for one in packages for module in _modules(name_of(one))]


def to_preload(packages: Collection[str]) -> list[str]:
    return [
        part
        for module in modules(packages)
        for part in (module, *_USUAL_PARTS.get(module, "").split())
    ]


def is_provided(module: str, packages: Collection[str]) -> bool:
    is_usual = module in sys.stdlib_module_names or module in ALWAYS
    names = [name_of(one) for one in packages]
    return is_usual or module in modules(packages) or package_of(module) in names


@cache
def package_of(module: str) -> str:
    """What pip calls the package that has this top-level module."""
    known = {found: name for name, found in _MODULE_OF.items()} | {"mpl_toolkits": "matplotlib"}
    return canonicalize_name(known.get(module) or _providers().get(module, [module])[0])


@cache
def _modules(name: str) -> list[str]:
    from importlib.util import find_spec

    usual = _MODULE_OF.get(name, name.replace("-", "_"))
    if usual.isidentifier() and find_spec(usual):  # which spares reading every package's records
        return [usual]
    providers = _providers().items()
    return [module for module, names in providers if name in set(map(canonicalize_name, names))]


@cache
def _providers() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def name_of(package: str) -> str:
    return canonicalize_name(Requirement(package).name)


def version(package: str) -> str:
    try:
        return metadata.version(name_of(package))
    except metadata.PackageNotFoundError:
        return ""


def _applies(package: str) -> bool:
    marker = Requirement(package).marker
    return marker is None or marker.evaluate()


def is_installed(package: str) -> bool:
    found = version(package)
    return bool(found) and Requirement(package).specifier.contains(found, prereleases=True)
