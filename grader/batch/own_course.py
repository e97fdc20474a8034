"""Finding the course to which a results folder belongs, and the other way round."""

from collections.abc import Iterator
from pathlib import Path

from grader.course.course import Course, load_course, root_around
from grader.digest import digest
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.database import Gradebook
from grader.gradebook.folder import DATABASE
from grader.gradebook.records import Policy
from grader.gradebook.state import MARKER, LastRun


def own_course(gradebook: Gradebook, results: Path, named: Path | None) -> Path | None:
    """`named` is what --course says. A course is known by its place, or by its title and seed."""
    last_run, policy = gradebook.state(LastRun), gradebook.state(Policy)
    title = policy.title
    if not title:
        return named

    def is_same(course: Course) -> bool:
        if not course.has_solutions:
            return False
        if last_run.course and last_run.course.absolute == str(course.root):
            return True
        has_title = course.settings.title in ("", title)
        return has_title and last_run.seed_digest in ("", digest(course.seed))

    places = last_run.course.places(results) if last_run.course else []
    places = [place for place in places if (place / "exercises").is_dir()]
    where = f", at {places[0]}" if places else ""
    if meant := named or root_around(Path.cwd()):
        course = load_course(meant)
        # From inside a second copy, it is not clear which of the two is wanted.
        is_clear = named or not places or course.root in places
        if is_same(course) and is_clear:
            return course.root
        # Where its course is not to be found, staff's word is taken for one that fits.
        if named and not places and policy.exercises.keys() <= course.stubs.sources.keys():
            return course.root
        raise GraderError(
            f"{results} holds the results of the course {title!r}{where}, and not of "
            f"{course.title!r}, at {course.root}. Name its course with --course, or choose another "
            "--out."
        )
    for course in map(load_course, [*places, None]):
        if is_same(course):
            return course.root
    raise GraderError(
        f"{results} holds the results of the course {title!r}, which is not here. "
        "Name its folder with --course."
    )


def nearby_results(course: Course, also: Path) -> Iterator[Path]:
    """The course's results folders that lie in it, beside it, or in the folder `also`."""
    places = {course.root, course.root.parent, also}
    for root in {marker.parent for place in places for marker in place.glob(f"*/{MARKER}")}:
        if (root / DATABASE).is_file():
            with database.reopened(root / DATABASE) as gradebook:
                title, last_run = gradebook.state(Policy).title, gradebook.state(LastRun)
            homes = last_run.course.places(root) if last_run.course else []
            if (title == course.title or course.root in homes) and not last_run.demo:
                yield root
