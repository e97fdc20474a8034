"""The grader as the one file that a release carries, for pip to install."""

import base64
from collections.abc import Sequence
from functools import cache
from hashlib import sha256

import msgspec

from grader import __version__
from grader.authoring.contents import Files, page, zipped
from grader.course.course import Course
from grader.digest import digest
from grader.resources import BUNDLED, PACKAGE, TEMPLATES, own_code

FOLDER = "tools/statgrade"


def tools(course: Course) -> Files:
    """The wheel, by its path. pip installs the course's packages with it."""
    return _wheel(tuple(course.packages))


def path_of(course: Course) -> str:
    return next(iter(tools(course)))


@cache
def package() -> Files:
    """The grader's code and templates, without the built-in course."""
    code = {f"grader/{path.relative_to(PACKAGE).as_posix()}": path for path in sorted(own_code())}
    templates = {
        f"grader/bundled/templates/{path.name}": path for path in sorted(TEMPLATES.iterdir())
    }
    return {name: path.read_bytes() for name, path in (code | templates).items() if path.is_file()}


@cache
def _wheel(packages: Sequence[str]) -> Files:
    project = msgspec.toml.decode((BUNDLED / "pyproject.toml").read_bytes())["project"]
    needs = [*project["dependencies"], *packages]
    # pip passes over a wheel whose version is installed already, so other content gets another.
    version = f"{__version__}+c{digest(package(), needs)[:8]}"
    about = f"statgrade-{version}.dist-info"
    files = package() | {
        f"{about}/{name}": page(
            f"release/wheel/{name}", project=project, needs=needs, version=version
        )
        for name in ("METADATA", "WHEEL", "entry_points.txt")
    }
    record = [f"{name},sha256={_hash(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    return {f"{FOLDER}/statgrade-{version}-py3-none-any.whl": zipped(files)}


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
