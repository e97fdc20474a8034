"""When a failure may be the marking machine's doing, the check is for staff to decide."""

import ast
import builtins
import re

from grader.course import masters
from grader.digest import digest
from grader.judge.calls.classes import raised_by_student
from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.submissions.program import imported_by
from grader.submissions.steps import Step, course_steps
from grader.wire.protocol import Raised

SLOW_BYTES, BYTES_PER_TRIP = 200_000, 500
# At home the line may well work: the package, the file or someone to answer is there.
_OF_THE_MACHINE = ("ImportError", "OSError", "EOFError")
_SET_BY_JUPYTER = re.compile(r"name '(?:_{1,3}|_i?\d+|In|Out)' ")
_POOL_OF_PROCESSES = re.compile(r"(?<!Thread)(?:Pool|PoolExecutor|Parallel)\(|n_jobs=")
_HAS_AN_EFFECT = re.compile(r"seed|shuffle")
_OWN_PLACE = re.compile(r"__file__|sys\.path\[")
_REFUSED = "something that does not work here as at home, such as processes or the network"


def excuse(outcome: Outcome, work: Work) -> str:
    """Why the check should be in review, or nothing. It quotes only the student's own source."""
    raised = raised_by_student(outcome.error)
    if outcome.status in ("passed", "review") or (raised and raised.ban):
        return ""
    last_name = outcome.exchanges[-1].function if outcome.exchanges else ""
    if outcome.status == "missing" and last_name in outcome.loading.loaded.functions:
        return ""  # it is still the stub
    if raised and (package := _absent_package(raised, work)):
        return _needs(package)
    if raised and (name := _set_by_the_test(raised, outcome, work)):
        return f"The code reads `{name}`, which only the test's own cell sets."
    if any(call.was_refused for call in outcome.exchanges):
        return f"The code tried {_REFUSED}."
    if outcome.status == "failed" and outcome.check.reads_a_clock and _took_our_time(outcome):
        return "The check times the code, and that includes our time to hand over large values."
    if outcome.status == "timeout" and _may_use_a_pool(outcome, work):
        return "The code ran out of time, and here the tasks of a pool do not run side by side."
    if reason := _unrun_line(outcome, work) or _run_only_here(outcome, work):
        return reason
    if reason := _has_both_names(outcome, work) or _lacks_its_cells(outcome, work):
        return reason
    if step := _withdrawn_line(outcome, work):
        return f"This rests on {_where(step, work)}, which the course has since changed."
    if name := _changed_by_a_new_line(outcome, work):
        return f"This rests on `{name}`, which the course has changed since this handout."
    if outcome.replaced and _may_read_its_own_copy(outcome, work):
        return "The code may read its own copy of the data, which a check cannot replace."
    if step := _imports_its_namesake(work):
        return f"{_where(step, work)} needs a file with the exercise's own name."
    if raised and raised.builtin == "FileNotFoundError" and not _is_the_checks(raised, outcome):
        return "The code opens a file that the marking machine does not have."
    refused = outcome.loading.loaded.refused if outcome.status != "missing" else ()
    for step in (step for step in (work.program.steps if refused else ()) if step.place in refused):
        if work.is_written(step):  # the reference does without the course's own such lines
            return f"{_where(step, work)} tried {_REFUSED}."
    return ""


def _took_our_time(outcome: Outcome) -> bool:
    """Whether large values, or very many, have crossed to the worker and back."""
    values = [one for call in outcome.exchanges for one in (call.arguments, call.result) if one]
    size = sum(len(one.tree) + len(one.bulk) + BYTES_PER_TRIP for one in values)
    return size > SLOW_BYTES or any(call.is_abridged for call in outcome.exchanges)


def _unrun_line(outcome: Outcome, work: Work) -> str:
    """One that the answer may need, and that only this machine may have failed to run."""
    loading, raised = outcome.loading, raised_by_student(outcome.error)
    if not (loading.loaded.problems or loading.skipped):
        return ""
    problems = loading.problems(work)
    lacks_name = outcome.status == "missing" or (raised and raised.builtin == "NameError")
    lost = {*loading.skipped, *(loading.unrun if lacks_name else ())}
    unrun = {step for step in work.program.steps if step.place in lost}
    unrun |= {step for step, problem in problems.items() if is_of_the_machine(problem)}
    names = map(work.own_name, outcome.names)
    needed = work.program.needed_by(names, outcome.until, failed=unrun | problems.keys())
    if lacks_name:  # what `from x import *` or a magic would have brought
        needed += [one for one in work.program.steps if "*" in one.binds or "_magic(" in one.text]
        read = {name for step in needed for name in step.reads.now | step.reads.later}
        needed += [one for one in work.program.steps if one.is_import and one.binds & read]
    for step in (step for step in needed if step in unrun):
        if step in problems and (package := _absent_package(problems[step], work)):
            return _needs(package)
        return f"This may need {_where(step, work)}, which could not be run here."
    return ""


def unreached(outcome: Outcome, work: Work) -> list[Step]:
    """Jupyter ends a cell at a line that fails. Here the rest is run, and may spoil a value."""
    stops = [
        step.line
        for step, raised in outcome.loading.problems(work).items()
        if step.file == work.program.main and not (is_of_the_machine(raised) or raised.ban)
    ]
    return [
        step
        for step in (work.program.own_steps if stops and work.file.cells else ())
        if any(work.file.start_of_cell(step.line) <= stop < step.line for stop in stops)
    ]


def left_over(outcome: Outcome, work: Work) -> list[Step]:
    """Each `m = ...` of the stub that is left below an answer on which this check builds."""
    program, checked = work.program, set(map(work.own_name, outcome.names))
    has_a_blank = any(step.is_placeholder for step in program.own_steps)
    unanswered = {step for name in checked for step in program.setters(name, outcome.until)[-1:]}
    return [
        step
        for name, step in (program.sources(checked, outcome.until) if has_a_blank else ())
        if step.is_placeholder and step not in unanswered and step.text.endswith("...")
        if not all(earlier.is_placeholder for earlier in program.setters(name, step.line))
    ]


def idle_draws(outcome: Outcome, work: Work) -> list[Step]:
    """Each look at some random numbers, as in `table.sample(5)`, above a draw that is needed."""
    program = work.program
    if not (work.file.cells and any(step.may_draw for step in program.own_steps)):
        return []

    def draws(step: Step) -> bool:
        called = program.needed_by(step.reads.now, step.line)
        return step.may_draw or any(one.may_draw and one.is_definition for one in called)

    needed = program.needed_by(map(work.own_name, outcome.names), outcome.until)
    last = max((one.line for one in needed if not one.is_definition and draws(one)), default=0)
    looks = (one for one in program.own_steps if isinstance(one.node, ast.Expr) and one.line < last)
    own = (one for one in looks if work.is_written(one) and not _HAS_AN_EFFECT.search(one.text))
    return [step for step in own if not step.changes.sure and draws(step)]


def _run_only_here(outcome: Outcome, work: Work) -> str:
    below, program = unreached(outcome, work), work.program
    if not below:
        return ""
    problems = outcome.loading.problems(work)
    for name, step in program.sources(map(work.own_name, outcome.names), outcome.until):
        cell = work.file.start_of_cell(step.line)
        earlier = [one for one in program.setters(name, cell) if not one.is_placeholder]
        has_changed_it = step not in problems and (earlier or hasattr(builtins, name))
        if step in below and has_changed_it and work.is_written(step):
            return f"{_where(step, work)} changes an earlier value, below a line that fails."
    return ""


def _has_both_names(outcome: Outcome, work: Work) -> str:
    """The course has renamed a function, and one of the student's own may have the new name."""
    steps = filter(work.is_written, work.program.steps if work.exercise.renamed else ())
    defined = {name for step in steps if step.gives_a_function for name in step.binds}
    for name in sorted(outcome.names & defined):
        for old in defined.intersection(work.exercise.former_names(name)):
            return f"The file defines `{name}`, and also `{old}`, which that was called before."
    return ""


def _lacks_its_cells(outcome: Outcome, work: Work) -> str:
    if work.exercise.seed is None or not work.exercise.is_notebook or work.file.cells:
        return ""
    needed = work.program.needed_by(map(work.own_name, outcome.names), outcome.until)
    if any(step.may_draw and not step.is_definition for step in needed):
        return "Each cell is seeded, and this script does not show where its cells begin."
    return ""


def _withdrawn_line(outcome: Outcome, work: Work) -> Step | None:
    """One that an earlier handout gave, while the checks are written for the present one."""
    if outcome.status == "missing" or not work.exercise.is_notebook:
        return None
    withdrawn = set(masters.read_record(work.exercise.solution).withdrawn)
    names = map(work.own_name, outcome.names)
    needed = work.program.needed_by(names, outcome.until) if withdrawn else []
    return next((step for step in needed if withdrawn & {*map(digest, step.parts)}), None)


def _changed_by_a_new_line(outcome: Outcome, work: Work) -> str:
    """A name that the work uses, and that is changed by a given line which its handout lacked."""
    if outcome.status == "missing" or not work.exercise.is_notebook:
        return ""
    added = set(masters.read_record(work.exercise.solution).added)
    lacking = added and added - {digest(step.text) for step in work.program.steps}
    if not lacking:
        return ""
    needed = work.program.needed_by(map(work.own_name, outcome.names), outcome.until)
    used = set[str]().union(*(step.binds for step in needed))
    for step in (one for one in course_steps(work.exercise.file) if digest(one.text) in lacking):
        changed = step.binds | step.changes.sure | (step.changes.unsure & step.receivers)
        if changed & used:
            return min(changed & used)
    return ""


def _may_read_its_own_copy(outcome: Outcome, work: Work) -> bool:
    """A path that starts from the code's own file can lead to the upload as it was handed in."""
    own = {name.rpartition("/")[2] for name in work.submission.files}
    has_copy = any(name.rpartition("/")[2] in own for name in outcome.replaced)
    return has_copy and any(_OWN_PLACE.search(step.text) for step in work.program.steps)


def _imports_its_namesake(work: Work) -> Step | None:
    """As `lab.ipynb` may import a `lab.py`. Here the notebook itself has that name."""
    name = re.escape(work.exercise.name)
    loading = re.compile(rf"(?:from|import) {name}\b|.*_magic\('run', '(?:-\w )*{name}\b")
    steps = work.program.own_steps if work.file.cells else []
    return next((step for step in steps if loading.match(step.text)), None)


def _set_by_the_test(raised: Raised, outcome: Outcome, work: Work) -> str:
    """In a notebook a test's variables are everyone's. Here a hidden test keeps its own."""
    named = re.match(r"name '(\w+)' is not defined", raised.text)
    if not (named and outcome.check.imported and named[1] in outcome.check.variables):
        return ""
    return named[1] if any(named[1] in step.reads.later for step in work.program.steps) else ""


def _may_use_a_pool(outcome: Outcome, work: Work) -> bool:
    needed = work.program.needed_by(map(work.own_name, outcome.names), outcome.until)
    return any(_POOL_OF_PROCESSES.search(step.text) for step in needed)


def _needs(package: str) -> str:
    return f"The code needs `{package}`, which the marking machine does not have."


def _where(step: Step, work: Work) -> str:
    return str(work.submission.files[step.file].place(step.line))


def is_of_the_machine(raised: Raised) -> bool:
    if raised.builtin == "NameError" and _SET_BY_JUPYTER.match(raised.text):
        return True
    return any(module == "builtins" and name in _OF_THE_MACHINE for module, name in raised.lineage)


def _is_the_checks(raised: Raised, outcome: Outcome) -> bool:
    """Whether the absent file is one that the check itself has named."""
    name = re.split(r"[/'\"]", raised.text.rstrip("'\""))[-1].encode(errors="replace")
    return any(call.arguments and name in call.arguments.tree for call in outcome.exchanges)


def _absent_package(raised: Raised, work: Work) -> str:
    """Only a name that stands in an import, since a worker's own words may carry a secret."""
    named = re.match(r"No module named '(\w+)", raised.text)
    if raised.builtin != "ModuleNotFoundError" or not named:
        return ""
    steps = work.program.steps
    imported = {name.partition(".")[0] for step in steps for name in imported_by(step.node)}
    return named[1] if named[1] in imported else ""
