"""When a failure may be the marking machine's doing, the check is for staff to decide."""

import re

from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.workers import Remote
from grader.judge.outcome import Outcome
from grader.judge.work import Forbidden
from grader.sandbox.interruptions import Stopped
from grader.submissions.program import imported_by
from grader.wire.protocol import Raised, Statement

# At home the line may well work: the package, the file or someone to answer is there.
_OF_THE_MACHINE = ("ModuleNotFoundError", "OSError", "EOFError")


def excuse(outcome: Outcome, remote: Remote) -> str:
    """Why the check should be in review, or nothing. It quotes only the student's own source."""
    if outcome.status in ("passed", "review") or isinstance(outcome.error, Forbidden):
        return ""
    loaded, raised = remote.loaded, raised_by_student(outcome.error)
    if raised and (package := _absent_package(raised, remote)):
        return f"Your code imports `{package}`, which the marking machine does not have."
    if raised and raised.builtin == "PermissionError" and _may_not_write(remote):
        return "Your code may have tried to write a file, which this machine allows nowhere."
    skipped: dict[Statement, Raised | None] = dict.fromkeys(remote.skipped)
    skipped |= {place: problem for place, problem in loaded.problems if _is_of_the_machine(problem)}
    if raised and raised.builtin == "NameError":
        skipped |= dict.fromkeys(remote.unrun)
    is_stub = isinstance(outcome.error, Stopped) and outcome.status == "missing"
    if not skipped or (
        is_stub and outcome.exchanges and outcome.exchanges[-1].function in loaded.functions
    ):
        return ""
    work = remote.work
    names = {exchange.function for exchange in outcome.exchanges}
    if is_stub or (raised and raised.builtin == "NameError"):
        names.add("*")  # what a failed `from x import *` or `%run` would have brought
    for step in work.program.needed_by(names):
        if (place := Statement(*step.place)) in skipped:
            problem = skipped[place]
            if problem and (package := _absent_package(problem, remote)):
                return f"Your code needs `{package}`, which the marking machine does not have."
            where = work.submission.files[step.file].place(place.line)
            return f"This may need {where}, which could not be run here."
    return ""


def _is_of_the_machine(raised: Raised) -> bool:
    return any(module == "builtins" and name in _OF_THE_MACHINE for module, name in raised.lineage)


def _may_not_write(remote: Remote) -> bool:
    return "seccomp" in remote.protections and "landlock" not in remote.protections


def _absent_package(raised: Raised, remote: Remote) -> str:
    """Only a name that stands in an import, since a worker's own words may carry a secret."""
    named = re.match(r"No module named '(\w+)", raised.text)
    if raised.builtin != "ModuleNotFoundError" or not named:
        return ""
    steps = remote.work.program.steps
    imported = {name.partition(".")[0] for step in steps for name in imported_by(step.node)}
    return named[1] if named[1] in imported else ""
