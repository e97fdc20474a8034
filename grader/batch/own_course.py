"""Finding the course to which a results folder belongs."""

from pathlib import Path

from grader.course.course import Course, load_course
from grader.digest import digest
from grader.errors import GraderError
from grader.gradebook.database import Gradebook
from grader.gradebook.folder import Memory
from grader.gradebook.records import Policy


def own_course(gradebook: Gradebook, results: Path) -> Path:
    """Where it was, or where it went with the folder, or around the current folder."""
    memory, title = gradebook.state(Memory), gradebook.state(Policy).title

    def is_same(course: Course) -> bool:
        if not course.has_solutions:
            return False
        if memory.course and memory.course.absolute == str(course.root):
            return True
        return title in ("", course.title) and memory.seed_digest in ("", digest(course.seed))

    places = memory.course.places(results) if memory.course else []
    for place in [*(one for one in places if (one / "exercises").is_dir()), None]:
        course = load_course(place)
        if is_same(course) or not title:
            return course.root
    raise GraderError(
        f"{results} holds the results of the course {title!r}, which is not here. "
        "Name its folder with --course."
    )
