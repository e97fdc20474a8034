"""What a student is shown of the hidden checks while an assignment is open."""

from collections.abc import Mapping

from msgspec.structs import replace

from grader.result import CheckResult, ExerciseResult, Note, Result, summed, with_checks

Shows = Mapping[str, str]  # by exercise: "public", "marks" or "all", which is the default
EVERYTHING: Shows = {}
SEVERAL_FILES = "Several files have work for this. Hand in only the right one, to see its checks."


def as_shown(result: Result, shows: Shows) -> Result:
    """Where anything is left out, the totals are those of what is left."""
    exercises = tuple(_as_shown(one, shows.get(one.name, "all")) for one in result.exercises)
    result = replace(result, exercises=exercises)
    if not any(shows.get(exercise.name) == "public" for exercise in exercises):
        return result
    # A penalty is a share of the whole mark, and so would give that away.
    late = result.lateness and replace(result.lateness, penalty=0)
    return summed(replace(result, public_only=True, lateness=late, comment=None))


def _as_shown(exercise: ExerciseResult, show: str) -> ExerciseResult:
    if show == "all":
        return exercise
    if show == "public" and exercise.has_rivals:
        # Whether they need a review depends on hidden checks, so it would tell which is right.
        return ExerciseResult(exercise.name, exercise.title, 0, 0, (), notes=(Note(SEVERAL_FILES),))
    public = [check for check in exercise.checks if not check.hidden]
    failing = {check.name for check in public if check.status != "passed"}
    if show == "public":  # which answer is blamed, and so has a clue, may rest on a hidden check
        failing -= {check.name for check in public if check.as_run}
        public = [one.as_run if one.as_run and one.comment is None else one for one in public]
    exercise = replace(
        exercise,
        mistakes=tuple(one for one in exercise.mistakes if one.check in failing),
        clues=tuple(one for one in exercise.clues if one.check in failing),
    )
    if show == "public":
        shown = with_checks(replace(exercise, comment=None, has_unseen_work=False), public)
        return replace(shown, has_unseen_work=exercise.started and not shown.started)
    return replace(exercise, checks=tuple(map(_mark_alone, exercise.checks)))


def while_open(exercise: ExerciseResult, show: str) -> ExerciseResult:
    """From a final verdict, what may be told to someone who can hand in again."""

    def discreet(check: CheckResult) -> CheckResult:
        if not (check.evidence and check.evidence.advice_is_final):
            return check
        return replace(check, evidence=replace(check.evidence, advice=""))

    exercise = replace(
        exercise,
        checks=tuple(map(discreet, exercise.checks)),
        mistakes=tuple(one for one in exercise.mistakes if not one.is_final),
        clues=tuple(one for one in exercise.clues if not one.is_final),
    )
    return _as_shown(exercise, show)


def _mark_alone(check: CheckResult) -> CheckResult:
    if not check.hidden:
        return check
    return replace(check, evidence=None, function="", place=None, follows=())
