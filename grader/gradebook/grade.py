"""A grade, as a pure function of a student's records and the course's policy."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.digest import unextended
from grader.gradebook import attempts, queries, rubrics, waivers
from grader.gradebook.deadlines import deadline_of
from grader.gradebook.decisions import deals, in_force
from grader.gradebook.judged import as_judged
from grader.gradebook.lateness import lateness
from grader.gradebook.records import (
    Attempt,
    Deal,
    Decision,
    Extension,
    FileChoice,
    History,
    Marking,
    Policy,
    Query,
    Score,
    Verdict,
    Waiver,
)
from grader.gradebook.term import as_seen_by, reckoned
from grader.gradebook.worth import change_since
from grader.result import (
    NOTHING_HANDED_IN,
    CheckResult,
    ExerciseResult,
    Note,
    Points,
    Result,
    Status,
    Student,
    total,
    with_checks,
)
from grader.submissions.work_digest import is_same_work
from grader.text import listed


def grade(history: History, policy: Policy, names: Sequence[str] | None = None) -> Result:
    """Over the exercises named, or else over all of them."""
    names = list(policy.exercises) if names is None else names
    history = reckoned(history, policy)
    decisions = [one for one in _decisions(history, policy) if set(one.exercises) & set(names)]
    marks = {name: _exercise(history, policy, name, decisions) for name in names}
    for name, deal in deals(history).items():
        if name in marks:
            marks[name] = _with_deal(marks[name], deal)
    asked = {name for one in decisions if isinstance(one.ruling, Query) for name in one.exercises}
    marks |= {name: queries.with_queries(marks[name], history) for name in asked}

    # A total that staff have set stands in for its exercises, and no penalty is taken from it.
    totals, comments = [], []
    unsettled = dict(marks)
    for decision in (one for one in decisions if one.is_total):
        assert isinstance(decision.ruling, Score)
        points = decision.ruling.points
        covered = [name for name in names if name in decision.exercises]
        changed = [name for name in covered if work_changed(history, policy, decision, name)]
        if changed or _change(decision, policy):
            earned, first = total(marks[name].score for name in covered), (changed or covered)[0]
            review = _outdated(f"a total of {points:g}", _change(decision, policy), earned)
            marks[first] = unsettled[first] = replace(marks[first], review=review)
            continue
        totals.append(points)
        about = "" if len(covered) == len(names) else f"For {listed(covered)}: {points:g}."
        comments.append(f"{about} {decision.comment}".strip())
        unsettled = {name: one for name, one in unsettled.items() if name not in covered}

    earned_by_exercise = {name: one.score for name, one in unsettled.items()}
    late = lateness(history, policy, decisions, _chargeable(unsettled.values(), decisions))
    problem, notes, protections = _about_the_attempts(history, policy, names)
    return Result(
        score=total([*totals, *earned_by_exercise.values(), -late.penalty if late else 0]),
        max_score=total(one.max_score for one in marks.values()),
        provisional=any(one.in_review for one in unsettled.values())
        or any(queries.has_open_query(history, name) for name in asked),
        exercises=tuple(marks.values()),
        course=policy.title,
        student=_student(history, policy, names),
        problem=problem,
        notes=notes,
        lateness=late,
        comment=" ".join(comments) if comments else None,
        protections=protections,
    )


def _chargeable(marks: Iterable[ExerciseResult], decisions: list[Decision]) -> dict[str, float]:
    """By exercise, the points from which lateness takes a share."""
    points = {}
    for marked in marks:
        given = waivers.waived(marked, decisions)
        if not given or len(given) < len(marked.checks):
            points[marked.name] = max(0, marked.score - sum(check.score for check in given))
    return points


def is_current(history: History, policy: Policy, names: Sequence[str]) -> bool:
    """Whether every mark comes from the checks as they were last used."""
    history = reckoned(history, policy)
    counting = {name: attempts.counting(history, name) for name in names}
    deciding = {(attempt.number, name) for name, attempt in counting.items() if attempt}
    for number, name in deciding | {key for key in history.outdone if key[1] in names}:
        verdict = history.verdicts.get((number, name))
        if not (verdict and verdict.result):
            return False
        if verdict.fingerprint != policy.exercises[name].fingerprint:
            return False
    return True


def _decisions(history: History, policy: Policy) -> list[Decision]:
    """Those in force. A student's own score goes before the class's, and that before a marking."""
    of_class, own = waivers.of_class(history, policy), in_force(history.decisions)
    if not of_class:
        return own
    markings = [one for one in own if isinstance(one.ruling, Marking)]
    extensions = [one for one in of_class if isinstance(one.ruling, Extension)]
    others = [one for one in (*of_class, *own) if one not in (*markings, *extensions)]
    return extensions + in_force(markings + others)


def _change(decision: Decision, policy: Policy) -> str:
    """How what a score is for has changed since it was set, in words, or nothing."""
    is_of_several = isinstance(decision.ruling, Score) and not decision.ruling.check
    is_changed = is_of_several and waivers.changed_since(decision, policy)
    if is_changed or waivers.is_outbid(decision, policy):
        return "a question has since been decided for the whole class"
    return change_since(decision, policy)


def _exercise(
    history: History, policy: Policy, name: str, decisions: list[Decision]
) -> ExerciseResult:
    own = [one for one in decisions if one.exercises == (name,) and not one.is_total]
    marked = as_judged(history, policy, name)
    for decision in own:
        if isinstance(decision.ruling, FileChoice) and not work_changed(
            history, policy, decision, name
        ):
            marked = _with_file(marked, decision.ruling.file)
    for decision in own:
        if isinstance(decision.ruling, Marking):
            marked = _with_marking(marked, history, policy, decision)
    scores = [(one, one.ruling) for one in own if isinstance(one.ruling, Score)]
    revised = policy.exercises[name].revised
    # An exercise's score goes on top of those of its checks.
    for decision, score in sorted(scores, key=lambda pair: not pair[1].check):
        if not score.check:
            marked = _with_waivers(marked, own, history, policy)
        checks = {check.name: check for check in marked.checks}
        later, change = own[own.index(decision) + 1 :], _change(decision, policy)
        # A mark for a check that is gone is settled by any that staff give the exercise next.
        is_gone = bool(score.check) and score.check not in checks
        if is_gone and (not change or any(revised and one.made > revised for one in later)):
            continue
        if any(
            isinstance(one.ruling, Waiver) and _is_moot(score, one.ruling, checks) for one in own
        ):
            continue
        if score.check in checks and waivers.is_given_since(decision, checks[score.check], own):
            if decision.is_for_everyone:
                continue
            change = "the question has since been given in full"
        has_chosen = any(isinstance(one.ruling, FileChoice) for one in later)
        chose_since = has_chosen and not decision.is_for_everyone
        if change or chose_since or work_changed(history, policy, decision, name):
            what = f"{score.check} to {score.points:g}" if score.check else f"{score.points:g}"
            earned = checks[score.check].score if score.check in checks else marked.score
            marked = replace(marked, review=_outdated(what, change, earned))
        elif score.check:
            marked = _with_score(marked, checks[score.check], score.points, decision.comment)
        else:
            marked = replace(marked, score=score.points, comment=decision.comment, review="")
    if marked.comment is None:
        marked = _with_waivers(marked, own, history, policy)
    by_staff = [one for one, _ in scores if not one.is_for_everyone]
    return _unless_outdone(marked, history, policy, by_staff)


def _is_moot(score: Score, waiver: Waiver, checks: dict[str, CheckResult]) -> bool:
    if score.check:
        check = checks.get(score.check)
        is_covered = bool(check and waivers.covers(waiver, check))
        return is_covered and (waiver.is_left_out or score.points == checks[score.check].max_score)
    return not waiver.check and waiver.is_left_out


def _with_waivers(
    marked: ExerciseResult, decisions: list[Decision], history: History, policy: Policy
) -> ExerciseResult:
    for decision in decisions:
        waiver = decision.ruling
        if not isinstance(waiver, Waiver):
            continue
        covered = [check for check in marked.checks if waivers.covers(waiver, check)]
        covered = [one for one in covered if not waivers.is_overruled(decision, one, decisions)]
        said = waivers.in_words(waiver, for_everyone=decision.is_for_everyone)
        # A comment would count as a mark from staff, for someone who has handed in nothing.
        is_absent = decision.is_for_everyone and not waivers.has_handed_in(
            history, policy, [marked.name]
        )
        for check in covered:
            check = replace(check, score=0, max_score=0) if waiver.is_left_out else check
            if is_absent:
                checks = (check if one.name == check.name else one for one in marked.checks)
                marked = with_checks(marked, checks)
            else:
                comment = f"{said} {decision.comment}".strip()
                if check.manual and check.comment:  # a marker's words still teach
                    comment = f"{comment} {check.comment.removeprefix(comment)}".strip()
                marked = _with_score(marked, check, check.max_score, comment)
        if len(covered) == len(marked.checks):
            marked = replace(marked, review="")
    return marked


def _unless_outdone(
    marked: ExerciseResult, history: History, policy: Policy, scores: Sequence[Decision]
) -> ExerciseResult:
    """An attempt may have been the best only until a review, or staff's `scores`, gave it less."""
    name = marked.name
    chosen = attempts.counting(history, name)
    found = chosen and history.verdicts.get((chosen.number, name))
    if marked.in_review or not (chosen and found and found.result):
        return marked
    if not (scores or found.result.in_review):
        return marked
    # A mark for the whole exercise settles it for all the attempts that staff could see.
    settled = (
        max(one.last_attempt for one in scores) if scores and marked.comment is not None else 0
    )

    def after_lateness(points: float, attempt: Attempt) -> float:
        deadline = deadline_of(history, policy, name, attempt)
        free_days = history.free_days.get(deadline.assignment, 0)
        return round(points * (1 - deadline.share_lost(attempt, free_days)), 6)

    for other in (
        one for one in history.attempts[settled:] if (one.number, name) in history.outdone
    ):
        verdict = history.verdicts[other.number, name]
        if is_same_work(verdict.answer, found.answer):
            continue
        result = verdict.result
        counted = {check.name for check in marked.checks if check.max_score}
        checks = [check for check in result.checks if check.name in counted] if result else []
        most = total(check.max_score if check.is_open else check.score for check in checks)
        if after_lateness(most, other) > after_lateness(marked.score, chosen):
            review = f"Attempt {other.number} may earn {most:g}. Staff will decide which stands."
            return replace(marked, review=review)
    return marked


def _with_deal(marked: ExerciseResult, deal: Deal) -> ExerciseResult:
    if deal.is_assumed and marked.stated_variant and marked.comment is None:
        review = "The file has other numbers than it was marked on. Staff will look."
        marked = replace(marked, review=marked.review or review)
    is_wrong = any(one.status == "failed" and one.comment is None for one in marked.checks)
    if deal.is_assumed and not deal.variant.values and is_wrong and marked.comment is None:
        review = "The course has no record of which data this student was given. Staff will look."
        marked = replace(marked, review=marked.review or review)
    return replace(marked, variant=deal.variant)


def _with_file(undecided: ExerciseResult, file: str) -> ExerciseResult:
    for one in (one for one in undecided.candidates if one.file == file):
        notes = (Note(f"Staff chose {file} as the answer."), *one.notes)
        return replace(
            one, notes=notes, fingerprint=undecided.fingerprint, candidates=undecided.candidates
        )
    return undecided


def is_marking_of(check: CheckResult, history: History, policy: Policy, decision: Decision) -> bool:
    """Whether it marks the answer that now counts.

    One attempt may show something else in another run: it prints a time, say, or the course has
    reworded the prompt, whose old words then pass for the student's.
    """
    marking = decision.ruling
    if not (isinstance(marking, Marking) and check.exhibit and check.name == marking.check):
        return False
    if marking.answer == check.exhibit.digest:
        return True
    then = attempts.counting(as_seen_by(history, policy, decision), marking.exercise)
    is_same_attempt = then == attempts.counting(history, marking.exercise)
    if attempts.late_scans(history, marking.exercise, after=decision.last_attempt):
        return False
    if marking.place:
        return is_same_attempt and marking.place == check.exhibit.place
    return is_same_attempt and unextended(marking.answer) == unextended(check.exhibit.digest)


def _with_marking(
    marked: ExerciseResult, history: History, policy: Policy, decision: Decision
) -> ExerciseResult:
    assert isinstance(decision.ruling, Marking)
    question = policy.exercises[marked.name].manual.get(decision.ruling.check)
    question = None if change_since(decision, policy) else question
    for check in (
        check for check in marked.checks if is_marking_of(check, history, policy, decision)
    ):
        if given := question and rubrics.given(decision.ruling, question.rubric, check.max_score):
            score, items = given
            return _with_score(marked, replace(check, rubric=items), score, decision.comment)
        if decision.comment:  # it has no mark to stand beside, or no longer
            note = Note(f"On “{check.title}”, a marker writes: {decision.comment}")
            return replace(marked, notes=(*marked.notes, note))
    return marked


def _with_score(
    marked: ExerciseResult, check: CheckResult, score: Points, comment: str
) -> ExerciseResult:
    """Its status follows its score. What the grader said against that is kept for staff alone."""
    status: Status = "passed" if score >= check.max_score else "failed"
    decided = replace(check, score=score, status=status, comment=comment, follows=())
    if status == "passed" or check.status in ("passed", "review"):
        secret = None if check.manual else check.secret or check.evidence
        decided = replace(decided, evidence=None, secret=secret)
    elif not score:
        decided = replace(decided, status=check.status)
    if status == "passed":
        marked = replace(
            marked,
            mistakes=tuple(one for one in marked.mistakes if one.check != check.name),
            clues=tuple(one for one in marked.clues if one.check != check.name),
        )
    return with_checks(
        marked, (decided if one.name == check.name else one for one in marked.checks)
    )


def work_changed(history: History, policy: Policy, decision: Decision, exercise: str) -> bool:
    if decision.is_for_everyone:
        return False
    sitting = attempts.worked_for(history, [exercise])
    if attempts.is_earlier(policy, exercise, decision.assignment, sitting):
        return True  # a mark for the exam is not one for its resit
    for later in attempts.handed_in_for(history, exercise)[:1]:
        verdict = history.verdicts.get((later.number, exercise))
        if later.number > decision.last_attempt and verdict and verdict.unplaced:
            return True  # it may hold work
    if _covers_a_manual_check(decision, policy, exercise) and attempts.has_new_documents(
        history, exercise, decision.last_attempt
    ):
        return True
    then = attempts.latest_answer(as_seen_by(history, policy, decision), exercise)
    return not is_same_work(then, attempts.latest_answer(history, exercise))


def _covers_a_manual_check(decision: Decision, policy: Policy, exercise: str) -> bool:
    manual = policy.exercises[exercise].manual
    ruling = decision.ruling
    return isinstance(ruling, Score) and bool(manual) and ruling.check in ("", *manual)


def _outdated(what: str, change_of_course: str, earned: float) -> str:
    if change_of_course:
        seen = f", but {change_of_course}; the work earns"
    else:
        seen = " for other work; the work that is now in earns"
    return f"Staff set {what}{seen} {earned:g}. Staff will decide which stands."


def _student(history: History, policy: Policy, names: Sequence[str]) -> Student:
    """With the numbers and the name by which the platform knows their work on these exercises."""
    known = history.person.student
    own = [one for one in attempts.in_order(history.attempts) if set(one.exercises) & set(names)]
    if not own:
        return replace(known, return_as="", submitted=None, late=False)
    from_platforms = [one for one in own if one.submitter.platform != "folder"] or own
    dating = {name: attempts.dated_by(history, name) for name in names}
    with_work = [
        one for name, one in dating.items() if one and attempts.answer_in(history, one, name)
    ]
    # One that was graded for more than these exercises may have been uploaded for others.
    relevant = [
        one for one in from_platforms if one in with_work or set(one.exercises) <= set(names)
    ]
    submitter = (relevant or from_platforms)[-1].submitter
    return replace(submitter, id=known.id, name=known.name, keys=known.keys | submitter.keys)


def _about_the_attempts(
    history: History, policy: Policy, names: Sequence[str]
) -> tuple[str, tuple[Note, ...], tuple[str, ...]]:
    """Why there was nothing to mark, the notes on the attempts that matter, and the protections."""
    verdicts: list[Verdict] = []
    used: list[Attempt] = []
    for name in names:
        if counting := attempts.counting(history, name):
            used.append(counting)
            for attempt in (counting, attempts.handed_in_for(history, name)[0]):
                if verdict := history.verdicts.get((attempt.number, name)):
                    verdicts.append(verdict)
    is_readable = not any(verdict.problem for verdict in verdicts)
    if not used or (is_readable and not waivers.has_handed_in(history, policy, names)):
        is_too_late = any(name in names for _, name in history.too_late)
        return "" if is_too_late else NOTHING_HANDED_IN, (), ()
    problems = list(dict.fromkeys(verdict.problem for verdict in verdicts))
    if problems and all(problems):
        return " ".join(problems), (), ()
    notes = [Note(f"Another attempt could not be marked. {one}") for one in problems if one]
    notes += [note for verdict in verdicts for note in verdict.notes]
    protections = next((verdict.protections for verdict in verdicts if verdict.protections), ())
    return "", tuple(dict.fromkeys(notes)), protections
