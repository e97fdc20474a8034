"""The platforms that the grader knows."""

from collections.abc import Collection

from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.gradescope import Gradescope
from grader.lms.layouts import Layout
from grader.lms.moodle import Moodle
from grader.lms.platform import Lms
from grader.submissions.tree import Node

PLAIN = Lms()
# Canvas comes last, as the form of its names is the loosest.
PLATFORMS = {
    lms.name: lms for lms in (PLAIN, Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
}


def recognise(nodes: list[Node], known: Collection[str]) -> Layout | None:
    return next(filter(None, (lms.recognise(nodes, known) for lms in PLATFORMS.values())), None)


def of_gradebook(header: list[str]) -> Lms:
    return next((lms for lms in PLATFORMS.values() if lms.is_gradebook(set(header))), PLAIN)
