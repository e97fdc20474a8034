"""The verdicts that one student lacks, found by a judge."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from grader.batch.pool import Lost, in_parallel
from grader.digest import digest
from grader.engine import FINAL, Judge
from grader.feedback.disclosure import FOR_STAFF
from grader.gradebook.attempts import counting, in_order
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import deadline_of
from grader.gradebook.decisions import deals
from grader.gradebook.records import History, Person, Policy, Verdict
from grader.gradebook.term import reckoned
from grader.result import Note
from grader.submissions import scans
from grader.submissions.claims import Stubs
from grader.submissions.collect import Upload
from grader.submissions.matching import match
from grader.submissions.submission import File, Submission
from grader.submissions.work_digest import has_typed_work, is_old_handout, scans_for, work_digest

Verdicts = dict[tuple[int, str], Verdict]
SMALL_CLASS = 10  # students for each judge


class Job(Struct, frozen=True):
    history: History  # with only the verdicts that still hold
    fingerprints: dict[str, str]  # of the exercises to grade
    uploads: dict[int, Upload] = {}  # by attempt
    may_count: frozenset[tuple[int, str]] = frozenset()  # attempts and exercises, besides the last
    variants: dict[str, int] = {}  # by exercise, where it is beyond doubt
    blanks: dict[str, tuple[str, ...]] = {}  # by exercise: what its earlier handouts are known by

    @property
    def unread(self) -> list[tuple[int, str]]:
        """The attempts and exercises of which it is not known whether there is work."""
        return [
            (attempt.number, name)
            for attempt in self.history.attempts
            for name in attempt.exercises
            if name in self.fingerprints and (attempt.number, name) not in self.history.verdicts
        ]

    @property
    def unjudged(self) -> list[tuple[int, str]]:
        """The attempts and exercises that decide a mark, and whose checks have not been run."""
        attempts = {name: counting(self.history, name) for name in self.fingerprints}
        keys = [(attempt.number, name) for name, attempt in attempts.items() if attempt]
        verdicts = self.history.verdicts
        keys += sorted(key for key in self.may_count - {*keys} if key[1] in self.fingerprints)
        return [key for key in keys if key not in verdicts or verdicts[key].result is None]


# How a class's jobs reach judges: over this machine's cores, or over a cluster.
Spread = Callable[
    [Judge, Sequence[Person], Callable[[Person], Job]], Iterator[tuple[Person, Verdicts | Lost]]
]


class Jobs(Struct, frozen=True):
    """What each student of a gradebook needs judged."""

    gradebook: Gradebook
    fingerprints: dict[str, str]
    afresh: bool  # no stored verdict holds
    policy: Policy
    mixed_teams: Collection[tuple[int, str]] = ()  # people and exercises, where variants differ
    retries_reviews: bool = True  # the machine that caused one may be well now

    def of(self, person: Person) -> Job:
        history = self.gradebook.history(person)
        variants = {
            name: deal.variant.number
            for name, deal in deals(history).items()
            if (person.number, name) not in self.mixed_teams
        }
        kept = {
            (number, name): verdict
            for (number, name), verdict in history.verdicts.items()
            if self._holds(name, verdict) and verdict.variant == variants.get(name, 0)
        }
        too_late = reckoned(history, self.policy).too_late
        # Any attempt may be the best, and an extension may let in one that came after the close.
        rivals = frozenset(
            (attempt.number, name)
            for attempt in history.attempts
            for name in self.fingerprints.keys() & attempt.exercises
            if deadline_of(history, self.policy, name, attempt).rules.counts == "best"
        )
        history = replace(history, verdicts=kept, too_late=too_late)
        blanks = {name: self.policy.exercises[name].blanks for name in self.fingerprints}
        may_count = too_late | rivals
        return Job(
            history, self.fingerprints, may_count=may_count, variants=variants, blanks=blanks
        )

    def with_files(self, person: Person, wanted: Collection[int] = ()) -> Job:
        """The attempts that are `wanted` are judged, whether or not they count."""
        job = self.of(person)
        history, names = job.history, self.fingerprints.keys()
        keys = [(one.number, name) for one in history.attempts for name in names & one.exercises]
        job = replace(job, may_count=job.may_count | {key for key in keys if key[0] in wanted})
        judged = {key for key, verdict in history.verdicts.items() if verdict.result}
        unjudged = {name for _, name in job.unread + job.unjudged}
        # An attempt's scans may be shown beside the work of another.
        by_hand = {name for name in unjudged if self.policy.exercises[name].manual}
        needed = {
            number
            for number, name in keys
            if name in by_hand or (name in unjudged and (number, name) not in judged)
        }
        uploads = {
            attempt.number: self.gradebook.upload(attempt.upload)
            for attempt in history.attempts
            if attempt.number in needed
        }
        return replace(job, uploads=uploads)

    def is_due(self, person: Person) -> bool:
        job = self.of(person)
        return bool(job.unread or job.unjudged)

    def _holds(self, exercise: str, verdict: Verdict) -> bool:
        checks = verdict.result.checks if verdict.result else ()
        has_review = any(one.status == "review" and not one.manual for one in checks)
        is_current = verdict.fingerprint == self.fingerprints.get(exercise)
        has_review |= bool(verdict.result and verdict.result.review)
        return is_current and not ((has_review and self.retries_reviews) or self.afresh)


def mark(judge: Judge, job: Job) -> Verdicts:
    """Every attempt is read, but the checks are run only on those that count."""
    judge = judge.as_dealt(job.variants)
    stubs, verdicts = judge.course.stubs, job.history.verdicts
    submission_in = cache(lambda number: match(job.uploads[number], stubs))
    unread = job.unread
    for number, name in unread:
        submission = submission_in(number)
        is_by_hand = any(check.manual for check in judge.checks[name])
        documents = scans_for(name, stubs, submission) if is_by_hand else []
        answer = work_digest(name, stubs, submission)
        if is_old_handout(name, submission, job.blanks.get(name, ())):
            answer = ("", *answer[1:]) if any(answer[1:]) else ()  # only its scans are work
        verdicts[number, name] = Verdict(
            fingerprint=job.fingerprints[name],
            answer=answer,
            problem=submission.problem,
            notes=submission.notes.get("", ()),
            unplaced=_unplaced(submission, stubs),
            scans=tuple(digest(one.content) for one in _answering_scans(name, submission, judge)),
            documents=tuple(digest(one.content) for one in documents),
            variant=job.variants.get(name, 0),
        )
        if documents:  # they may have to be shown with another attempt's work
            for key in [key for key in verdicts if key[1] == name]:
                verdicts[key] = replace(verdicts[key], result=None)
    # A file may come before or after the answer that names it, so each is looked at again.
    for name in {name for _, name in unread}:
        with_files = [
            n for n in job.uploads if (n, name) in verdicts and verdicts[n, name].documents
        ]
        words = _words_for(name, map(submission_in, job.uploads)) if with_files else ""
        for number in with_files:
            alone = _scans_alone(name, submission_in(number), judge, words)
            verdicts[number, name] = replace(verdicts[number, name], scans_alone=alone)
    # Where an attempt turns out to have nothing started, the one before it is next.
    while unjudged := job.unjudged:
        number = unjudged[0][0]
        names = [name for attempt, name in unjudged if attempt == number]
        shown = {name: _scans_to_show(job, stubs, submission_in, number, name) for name in names}
        exercises = [one for one in judge.exercises if shown.get(one.name) == shown[names[0]]]
        submission = replace(submission_in(number), scans=shown[names[0]])
        for result in judge.grade_each(submission, exercises, FINAL):
            protections = judge.protections if result.file else ()
            key = (number, result.name)
            verdicts[key] = replace(verdicts[key], result=result, protections=protections)
    return verdicts


def _answering_scans(name: str, submission: Submission, judge: Judge) -> list[File]:
    """Those that are named for a question of the exercise, or any where it asks for files."""
    stubs = judge.course.stubs
    own = scans_for(name, stubs, submission)
    if not own or name in stubs.scanned:
        return own
    questions = [check.question for check in judge.checks[name] if check.manual and check.question]
    return [scan for question in questions for scan in scans.named_for(question, own)]


def _scans_alone(name: str, submission: Submission, judge: Judge, words: str) -> tuple[str, ...]:
    """Those that came with another exercise's work are for that, unless they answer this.

    `words` are the student's work on this exercise, in other attempts.
    """
    stubs = judge.course.stubs
    own = scans_for(name, stubs, submission)
    answers = {one: work_digest(one, stubs, submission) for one in (stubs.sources if own else ())}
    if not own or has_typed_work(answers[name]):
        return ()
    if any(map(has_typed_work, answers.values())):
        own = [*_answering_scans(name, submission, judge), *scans.named_in(words, own)]
    return tuple(dict.fromkeys(scan.origin for scan in own))


def _words_for(name: str, submissions: Iterable[Submission]) -> str:
    files = filter(None, (one.files.get(f"{name}.py") for one in submissions))
    return "\n".join(
        text for file in files for text in (file.source, *(cell.prose or "" for cell in file.sheet))
    )


def _scans_to_show(
    job: Job, stubs: Stubs, submission_in: Callable[[int], Submission], number: int, name: str
) -> tuple[File, ...]:
    """The attempt's own, those of earlier work on the exercise, and any that came alone."""
    shown, is_later = submission_in(number).scans, True
    for attempt in reversed(in_order(job.history.attempts)):
        verdict = job.history.verdicts.get((attempt.number, name))
        if attempt.number == number:
            is_later = False
        elif not (verdict and verdict.documents):
            continue
        elif verdict.scans_alone or (verdict.answer and not is_later):
            theirs = scans_for(name, stubs, submission_in(attempt.number))
            shown += scans.borrowed(theirs, attempt.number, shown, is_later)
    return shown


def _unplaced(submission: Submission, stubs: Stubs) -> tuple[str, ...]:
    files = (*submission.unplaced, *submission.unreadable)
    answers = (work_digest(name, stubs, submission) for name in stubs.sources)
    return () if not files or any(answers) else files


def on_cores(
    jobs: int, judge: Judge, people: Sequence[Person], load: Callable[[Person], Job]
) -> Iterator[tuple[Person, Verdicts | Lost]]:
    """In a small class the judges share out the exercises, so that each runs fewer references."""
    is_small = len(people) <= SMALL_CLASS * jobs
    count = min(jobs, len(judge.exercises)) if is_small else 1

    def load_share(share: tuple[Person, int]) -> Job:
        job = load(share[0])
        return replace(job, fingerprints=dict(list(job.fingerprints.items())[share[1] :: count]))

    shares = [(person, number) for person in people for number in range(count)]
    parts: dict[int, list[Verdicts | Lost]] = {}
    answers = in_parallel(judge, _mark_own, shares, jobs, load_share, topic=lambda share: share[1])
    for (person, _), answer in answers:
        parts.setdefault(person.number, []).append(answer)
        if len(parts[person.number]) == count:
            yield person, _joined(parts.pop(person.number))


def _mark_own(judge: Judge, job: Job) -> Verdicts:
    return {key: one for key, one in mark(judge, job).items() if key[1] in job.fingerprints}


def _joined(parts: Sequence[Verdicts | Lost]) -> Verdicts | Lost:
    verdicts: Verdicts = {}
    for part in parts:
        if isinstance(part, Lost):
            return part
        verdicts |= part
    return verdicts


def give_up(judge: Judge, job: Job, cause: str) -> Verdicts:
    note = Note(f"The grader failed on this submission ({cause}). {FOR_STAFF}")
    exercises = {one.name: one for one in judge.exercises}
    return {
        (number, name): Verdict(
            fingerprint=job.fingerprints[name],
            answer=("unknown",),
            variant=job.variants.get(name, 0),
            result=judge.unmarked(exercises[name], "review", note),
        )
        for number, name in job.unread + job.unjudged
    }
