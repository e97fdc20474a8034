"""The mark of each check of one exercise."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.judge.calls.channel import Rules
from grader.judge.calls.workers import Workers
from grader.judge.marks import given_data
from grader.judge.marks.bans import with_bans
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.blame import Blame, lay_blame
from grader.judge.marks.endings import at_best_endings
from grader.judge.marks.excuses import excuse, idle_draws, left_over, unreached
from grader.judge.marks.exhibits import run_manual
from grader.judge.marks.follow_through import FollowThrough
from grader.judge.marks.inherited import unless_inherited
from grader.judge.marks.lending import Lender
from grader.judge.outcome import Outcome
from grader.judge.running import run_check
from grader.judge.suite.checks import Check
from grader.result import CheckResult, Points, Status, total
from grader.sandbox.interruptions import OutOfTime
from grader.submissions.steps import Step


class Mark(NamedTuple):
    result: CheckResult  # its status and its score. Feedback adds the words
    outcome: Outcome
    doubt: str = ""  # why it is in review. It quotes nothing but the student's source


class Marker(NamedTuple):
    seed: str
    baseline: Baseline

    def mark(self, checks: Sequence[Check], workers: Workers) -> tuple[list[Mark], Blame]:
        """Of the checks that the reference passes."""

        def run_at(check: Check, until: int | None = None) -> Outcome:
            return self.run(check, workers, graded_rules(check, until))

        checks = [check for check in checks if check.name not in self.baseline.broken]
        outcomes = at_best_endings(list(map(run_at, checks)), workers, run_at)
        outcomes = with_bans(self._as_in_jupyter(outcomes, workers), workers.work)
        outcomes = [unless_inherited(outcome, workers.work) for outcome in outcomes]
        with Lender(workers, self.baseline, self.run) as lender:
            following = FollowThrough(workers, outcomes, self.baseline, lender, self.run)
            blame = lay_blame(outcomes, following)
        return [_mark(outcome, blame) for outcome in outcomes], blame

    def run(self, check: Check, workers: Workers, rules: Rules) -> Outcome:
        if check.manual:
            return run_manual(check, workers, self.seed)
        rules = rules._replace(plain=self.baseline.plain_names)
        outcome = self._with_given_data(check, workers, rules)
        if isinstance(outcome.error, OutOfTime) and workers.has_timed_out:  # they took the time
            return replace(outcome, status="timeout")
        doubt = excuse(outcome, workers.work) or self._doubt_about_data(outcome, workers, rules)
        doubt = doubt or given_data.changed_since_earlier(outcome, workers.work)
        return replace(outcome, status="review", doubt=doubt) if doubt else outcome

    def _with_given_data(self, check: Check, workers: Workers, rules: Rules) -> Outcome:
        """A handout from before the course gave some name lacks it, which must cost nothing."""
        outcome = run_check(check, workers, self.seed, rules)
        lacking = given_data.lacking(outcome, workers.work, self.baseline)
        if not lacking:
            return outcome
        given = given_data.of_the_course(lacking, outcome, self.baseline)
        for name in (name for name in lacking if name not in given):
            return replace(outcome, status="review", doubt=given_data.LACKING.format(name))
        return run_check(check, workers, self.seed, rules._replace(given={**rules.given, **given}))

    def _as_in_jupyter(self, outcomes: list[Outcome], workers: Workers) -> list[Outcome]:
        """A check that fails is tried again without the lines that its author never ran, and
        without those that only moved a seeded generator on."""
        work = workers.work
        by_lines: dict[frozenset[Step], list[Outcome]] = {}
        for outcome in outcomes:
            if outcome.status != "passed" and not outcome.check.manual:
                kinds = (unreached, left_over, idle_draws)
                steps = frozenset(step for kind in kinds for step in kind(outcome, work))
                by_lines.setdefault(steps, []).append(outcome)
        by_lines.pop(frozenset(), None)
        passed = {}
        for steps, failed in by_lines.items():
            unrun = tuple(step.place for step in steps)
            with Workers(workers.source, work, unrun=unrun, opening=workers.opening) as strict:
                for one in failed:
                    again = self.run(one.check, strict, graded_rules(one.check, one.until))
                    if again.status == "passed":
                        passed[one.check.name] = again
        return [passed.get(outcome.check.name, outcome) for outcome in outcomes]

    def _doubt_about_data(self, outcome: Outcome, workers: Workers, rules: Rules) -> str:
        if outcome.status != "passed":
            return ""
        given = given_data.changed(outcome, workers.work, self.baseline)
        if not given:
            return ""
        rules = rules._replace(worker="secret", until=outcome.until, given=given)
        passes = self._with_given_data(outcome.check, workers, rules).status == "passed"
        return "" if passes else given_data.DOUBT.format(min(given))


def graded_rules(check: Check, until: int | None = None) -> Rules:
    return Rules(worker="secret" if check.hidden else "either", until=until)


def unrun(check: Check, status: Status) -> CheckResult:
    """A status that earns nothing."""
    return _result(check, status, 0)


def as_run(outcome: Outcome) -> Mark:
    """Without blame or follow-through."""
    return _mark(outcome, Blame())


def _mark(outcome: Outcome, blame: Blame) -> Mark:
    check = outcome.check
    if follows := blame.follows.get(check.name):
        return Mark(replace(_result(check, "passed", check.points), follows=follows), outcome)
    if doubt := outcome.doubt or blame.doubts.get(check.name):
        return Mark(unrun(check, "review"), outcome, doubt)
    score = check.points if outcome.status == "passed" else 0
    if outcome.status == "failed" and isinstance(outcome.error, Failure):
        score = total([round(check.points * outcome.error.credit, 2)])
    return Mark(_result(check, outcome.status, score), outcome)


def _result(check: Check, status: Status, score: Points) -> CheckResult:
    return CheckResult(
        check.name,
        check.title,
        status,
        score,
        check.points,
        check.hidden,
        question=check.question,
        manual=check.manual,
    )
