"""What a results folder knows of its course."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timezone

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.exercise import Exercise, read_source
from grader.engine import Judge
from grader.engine.course_answers import CourseAnswers
from grader.errors import GraderError
from grader.gradebook.records import ManualQuestion, Policy, SetExercise
from grader.judge.suite.checks import Check
from grader.submissions.notebook import own_file
from grader.submissions.questions import question_of
from grader.submissions.work_digest import parts_of_blank

MAX_STUBS = 5  # of one exercise, whose code is kept


def next_policy(
    last: Policy, judge: Judge, selection: Sequence[str], fingerprints: dict[str, str]
) -> Policy:
    """The exercises of this run are brought up to date. Those of other runs stay as they were."""
    course = judge.course
    require_markable(course, judge.checks)
    selected = tuple(one.name for one in judge.exercises)
    exercises = dict(last.exercises)
    for exercise in judge.exercises:
        old, checks = exercises.get(exercise.name), judge.checks[exercise.name]
        former = _former_checks(old, exercise, {check.name for check in checks}) if old else {}
        given_code = (*(old.given_code if old else ()), exercise.file.source)
        exercises[exercise.name] = SetExercise(
            blank=judge.unmarked(exercise, "missing"),
            fingerprint=fingerprints[exercise.name],
            graded_with=old.graded_with
            if old and set(selected) <= set(old.graded_with)
            else selected,
            assignment=old.assignment if old else "",
            deadline=old.deadline if old else None,
            deadlines=old.deadlines if old else {},
            manual=old.manual
            if old and old.fingerprint == fingerprints[exercise.name]
            else _manual_questions(judge.known(exercise), exercise),
            parameters={check.name: check.parameters for check in checks if check.parameters},
            asked=(*exercise.parameters, *exercise.variables),
            former_checks=former,
            blanks=tuple(sorted(parts_of_blank(exercise.file).union(old.blanks if old else ()))),
            given_code=tuple(dict.fromkeys(given_code))[-MAX_STUBS:],
            has_variants=bool(exercise.variants),
            revised=old.revised
            if old and former == old.former_checks
            else datetime.now(timezone.utc),
        )
    groups = course.groups
    for name, one in exercises.items():
        holding = [group for group in course.settings.assignments if name in groups[group]]
        meant = (
            [group for group in holding if group in selection]
            or [group for group in holding if group == one.assignment]
            or [
                group
                for group in holding
                if name in selected and set(selected) <= set(groups[group])
            ]
            or holding
        )
        assignment = meant[0] if len(meant) == 1 else ""
        deadlines = {group: course.settings.assignments[group].deadline for group in holding}
        deadlines |= {old: due for old, due in one.deadlines.items() if old not in groups}
        # One that the course no longer sets keeps the deadline that it was graded by.
        if holding:
            exercises[name] = replace(
                one,
                assignment=assignment,
                deadline=deadlines.get(assignment),
                deadlines=deadlines if len(deadlines) > 1 else {},
            )
    order = dict.fromkeys([*(one.name for one in course.exercises), *exercises])
    return Policy(
        title=course.title,
        exercises={name: exercises[name] for name in order if name in exercises},
        groups=groups,
        timezone=course.settings.timezone,
        late=course.settings.late,
        former_names=last.former_names,
        rules=last.rules
        | {name: course.settings.rules(name) for name in course.settings.assignments},
    )


def require_markable(course: Course, checks: Mapping[str, Sequence[Check]]) -> None:
    """A person reads one attempt, so nobody could tell which is the best."""
    for name, assignment in course.settings.assignments.items():
        own = course.groups[name] if assignment.counts == "best" else ()
        for exercise in (one for one in own if any(check.manual for check in checks.get(one, ()))):
            raise GraderError(
                f'{name} has counts = "best", but a person marks a question of {exercise}, and '
                f'reads only one attempt. Write counts = "last", or set {exercise} apart in an '
                "assignment of its own."
            )


def _former_checks(old: SetExercise, exercise: Exercise, present: set[str]) -> dict[str, str]:
    for name in exercise.renamed.keys() & {check.partition("[")[0] for check in present}:
        raise GraderError(
            f"{exercise.name} has a check {name}, though the settings say that it was renamed. A "
            "mark could then be meant for either. Give the new check a name that is not yet used."
        )
    found = {}
    for name in {*old.former_checks, *(check.name for check in old.blank.checks)} - present:
        function, bracket, case = name.partition("[")
        options = (exercise.present_name(function) + bracket + case, old.former_checks.get(name))
        found[name] = next((new for new in options if new and new in present), name)
    return dict(sorted(found.items()))


def _manual_questions(known: CourseAnswers, exercise: Exercise) -> dict[str, ManualQuestion]:
    """So that the marking desk needs no course."""
    if not known.has_manual:
        return {}
    models = {} if exercise.variants else known.model_answers  # a variant's goes with each answer
    # A cell that the reference does not keep is only a place for the answer.
    kept = {cell.labels[0] for cell in own_file(read_source(exercise.reference)).sheet}
    questions = {}
    for check in (check for check in known.checks if check.manual):
        cells = [cell for cell in exercise.file.sheet if question_of(cell) == check.question != ""]
        asked = "\n\n".join(
            cell.prose for cell in cells if cell.prose and (cell.labels[0] in kept or not kept)
        )
        guidance = check.prompt.strip().partition("\n")[2].strip()  # all but its title
        prompt = check.prompt if guidance else exercise.statement
        if asked:
            prompt = f"{asked}\n\n{guidance}".strip()
        model = models[check.name].pieces if check.name in models else ()
        questions[check.name] = ManualQuestion(prompt, model, check.rubric)
    return questions


def told_assignment(policy: Policy, exercise: str, selection: Collection[str]) -> str:
    """The one that this run is for, if it was named or is the only one that sets the exercise."""
    as_set = policy.exercises[exercise]
    return as_set.assignment if as_set.assignment in selection or not as_set.deadlines else ""


def left_out(policy: Policy, selected: Collection[str]) -> set[str]:
    """The exercises that an earlier, wider run graded together with these."""
    together = [set(policy.exercises[name].graded_with) for name in selected]
    return set.intersection(*together).intersection(policy.exercises).difference(selected)


def without(policy: Policy, names: Collection[str]) -> Policy:
    exercises = {
        name: replace(
            one, graded_with=tuple(other for other in one.graded_with if other not in names)
        )
        for name, one in policy.exercises.items()
        if name not in names
    }
    return replace(policy, exercises=exercises)
