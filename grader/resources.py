"""Where the templates and the built-in course lie: in a wheel's package, or beside a checkout's."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
TEMPLATES = BUNDLED / "templates"
FONT = TEMPLATES / "font" / "math.woff2"


def own_code() -> list[Path]:
    """The grader's modules, without the course that a wheel carries among them."""
    return [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "bundled")]
