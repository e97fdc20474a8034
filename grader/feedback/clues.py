"""A clue for each wrong answer that no known mistake explains: a relation, or else a line."""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from grader.compare.failure import Failure
from grader.course.exercise import read_source
from grader.feedback.patterns import pattern
from grader.judge import guard
from grader.judge.calls.channel import Rules
from grader.judge.calls.workers import Workers
from grader.judge.marks.blame import Blame
from grader.judge.marks.dependence import Answer
from grader.judge.mending.edits import Tier
from grader.judge.mending.search import Found, Search
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.pairs import Pair, Truth, has_input, pairs_of
from grader.judge.suite.checks import Check
from grader.result import Clue
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.submissions import steps
from grader.submissions.notebook import own_file
from grader.wire.tables import is_table

MAX_SEARCHES = 4  # in one exercise
SECONDS = 20  # of the judge's own, for one clue; only a value that is built to be slow needs them
WRONG_HERE = "One small change to this line makes `{}` pass. Read it against the statement."
MISSING_HERE = "One small addition to this line makes `{}` pass. Read it against the statement."
OF_A_LAYOUT = {
    "misplaced": "`{}` passes if this line is moved. When should it run, and how often?",
    "two misplaced": "`{}` passes if this line and the next are moved. How often should they run?",
    "shared": "This line gives one object two names. `{}` passes if each has its own.",
    "regrouped": "`{}` passes if the parts of this line are put together in another way.",
    "whole": "This line uses all of something. `{}` passes if it takes only one part.",
    "not kept": "This line works out a value and keeps it nowhere. `{}` passes if it is kept.",
    "not updated": "`{}` passes if one more variable is updated in the block that begins here.",
    "repeated": "The same small change in several places on this line makes `{}` pass.",
    "everywhere": "The same small change here and on another line makes `{}` pass.",
    "overwritten": "This line replaces a value. `{}` passes if it builds on the old one.",
}


class Detail(NamedTuple):
    """How much the feedback is to tell."""

    is_final: bool = False  # no resubmission can follow, so it may give an answer away
    has_lines: bool = True  # it may take the time to search for a line


class Runs(NamedTuple):
    """Some runs of the student's checks, with what the reference gave in the same runs."""

    outcomes: Sequence[Outcome]
    truth: Truth


class ClueFinder(NamedTuple):
    workers: Workers
    blame: Blame
    graded: Runs
    practice: Runs
    detail: Detail
    run: Callable[[Check, Workers, Rules], Outcome]

    def clues(self, explained: set[str], has_time: Callable[[], bool]) -> list[Clue]:
        found = []
        answers = [one for one in self.blame.at_fault if one.name not in explained]
        answers = [answer for answer in answers if answer.name not in self.blame.downstream]
        for count, answer in enumerate(answers):
            may_search = self.detail.has_lines and count < MAX_SEARCHES and has_time()
            try:
                with guard.cpu_limit(SECONDS):
                    found.append(self._clue(answer, may_search))
            except MachineFault:
                raise
            except (Stopped, Exception):  # the marks stand without it
                continue
        return list(filter(None, found))

    def _clue(self, answer: Answer, may_search: bool) -> Clue | None:
        name, own = answer.name, self._own_runs(answer)
        checks = [run.check for run in own]
        pairs = [
            pair
            for runs in (self.practice, self.graded)
            for pair in pairs_of(
                name, [one for one in runs.outcomes if one.check in checks], runs.truth
            )
        ]
        failed = [one for one in pairs if one.outcome.status in ("failed", "error")]
        is_told_the_line = any(getattr(one.outcome.error, "working", None) for one in failed)
        if not failed or is_told_the_line or self._would_give_away(failed):
            return None
        clue = self._from_failures(answer, pairs, failed, own, may_search)
        is_in_sight = any(isinstance(pair.outcome, PublicOutcome) for pair in failed)
        may_tell = _is_one_value(failed) or (not is_in_sight and clue and clue.kind == "line")
        return clue and replace(clue, is_final=bool(may_tell))

    def _from_failures(
        self,
        answer: Answer,
        pairs: list[Pair],
        failed: list[Pair],
        own: list[Outcome],
        may_search: bool,
    ) -> Clue | None:
        name, beside = answer.name, _most_telling(failed).check.name
        error = _most_telling(failed).error
        slip = error.clue() if isinstance(error, Failure) else ""
        if sentence := slip or pattern(name, pairs, self.workers.work):
            return Clue(name, "relation", sentence, beside)
        if any(one.outcome.readings for one in failed):  # there is no code to look into
            return None
        found = self._line(answer, failed, own) if may_search else None
        if found and found.candidate.swapped:
            first, second = found.candidate.swapped
            sentence = f"`{name}` would be right if `{first}` and `{second}` changed places."
            return Clue(name, "relation", sentence, beside)
        if found:
            wording = MISSING_HERE if found.candidate.tier >= Tier.ADDITION else WRONG_HERE
            wording = OF_A_LAYOUT.get(found.candidate.kind or "", wording)
            return Clue(name, "line", wording.format(name), beside, found.place.line, found.place)
        if unused := self._unused_parameter(answer):
            sentence = f"`{name}` never uses `{unused}`, but the right answer does."
            return Clue(name, "relation", sentence, beside)
        if idle := _idle_variable(answer.step.node):
            place = self.workers.work.submission.files[answer.step.file].place(idle.lineno)
            sentence = f"`{name}` works out `{idle.id}`, and never uses it. Should it?"
            return Clue(name, "line", sentence, beside, place.line, place)
        return None

    def _own_runs(self, answer: Answer) -> list[Outcome]:
        """Of the checks that its own change could make pass or fail: the failed ones first."""
        until = self.blame.wrong[answer].outcome.until
        others = {wrong.name for wrong in self.blame.wrong} - {answer.name}
        own = []
        for run in self.graded.outcomes:
            is_blamed = self.blame.blamed.get(run.check.name) == answer.name
            is_own = run.status == "passed" or (is_blamed and not run.names & others)
            if answer.name in run.names and run.until == until and is_own:
                own.append(run)
        return sorted(own, key=lambda run: run.status == "passed")

    def _would_give_away(self, failed: Sequence[Pair]) -> bool:
        if any(one.outcome.is_wrong_choice for one in failed):
            return True
        return _is_one_value(failed) and not self.detail.is_final

    def _line(self, answer: Answer, failed: Sequence[Pair], own: list[Outcome]) -> Found | None:
        in_sight = [pair for pair in failed if isinstance(pair.outcome, PublicOutcome)]
        usable = in_sight or (failed if self.detail.is_final else [])
        if not usable:
            return None
        outcome = max(usable, key=_suits_search).outcome
        if not self.detail.is_final:
            # Search in a public worker, or the chosen line could leak hidden inputs.
            self.workers.public(outcome.until)
        pairs = [pair for pair in usable if pair.outcome is outcome]
        search = Search(self.workers, pairs, own, self.run)
        parts = self.blame.wrong[answer].parts
        if any(run.check.hidden for run in own):
            # An addition may make up for a line that is out of place, and so comes after it.
            apart = Search(self.workers, pairs, own, self.run)  # with a budget of its own
            every = chain(
                search.passing(answer.name, parts, Tier.NAME),
                apart.passing(answer.name, parts, Tier.LAYOUT, Tier.LAYOUT),
                search.passing(answer.name, parts, Tier.TERM, Tier.ADDITION),
            )
            return next(every, None)
        # Public figures are few and round, so many an edit could pass them by luck.
        found = list(islice(search.passing(answer.name, parts, Tier.NAME), 10))
        lines = [one for one in found if not one.candidate.swapped]
        return lines[0] if len({one.place for one in lines}) == 1 else None

    def _unused_parameter(self, answer: Answer) -> str:
        exercise = self.workers.work.exercise
        if not self.graded.truth or not isinstance(answer.step.node, ast.FunctionDef):
            return ""
        paths = [exercise.reference, *exercise.alternatives]
        versions = [_functions(read_source(path)).get(answer.name) for path in paths]
        needed = set.intersection(*(_used(one) for one in versions if one)) if versions[0] else ()
        names = exercise.parameters.get(answer.name, [])
        unused = [
            name
            for place, name in enumerate(names)
            if place in needed and place not in _used(answer.step.node)
        ]
        return unused[0] if len(unused) == 1 else ""


def _idle_variable(function: ast.AST) -> ast.Name | None:
    """The only one that is assigned on its own and never read."""
    parts = list(ast.walk(function)) if isinstance(function, ast.FunctionDef) else []
    read = {one.id for one in parts if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)}
    targets = (one.targets[0] for one in parts if isinstance(one, ast.Assign))
    idle = [one for one in targets if isinstance(one, ast.Name) and one.id not in read]
    return idle[0] if len(idle) == 1 else None


def _is_one_value(failed: Sequence[Pair]) -> bool:
    return not any(
        has_input(one.call) or is_table(one.right) or isinstance(one.right, np.ndarray | list)
        for one in failed
    )


def _most_telling(failed: Sequence[Pair]) -> Outcome:
    """The first failed check, in the order of the report, whose failure the student can see."""
    outcomes = [one.outcome for one in failed]
    return min(
        outcomes,
        key=lambda one: (not isinstance(one, PublicOutcome), one.check.hidden, one.check.index),
    )


def _suits_search(pair: Pair) -> tuple[bool, bool, int]:
    """Best is a plain comparison on random inputs, and a small one."""
    compared = getattr(pair.outcome.error, "compared", None)
    is_direct = compared is not None and compared.actual is pair.call.value
    arguments = pair.call.arguments
    return is_direct, pair.outcome.check.hidden, -(len(arguments.bulk) // 2000 if arguments else 0)


@cache
def _functions(source: str) -> dict[str, ast.FunctionDef]:
    statements = steps.parse(own_file(source))
    return {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}


def _used(function: ast.FunctionDef) -> set[int]:
    """The places of the parameters that it reads."""
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    parameters = (*function.args.posonlyargs, *function.args.args)
    return {place for place, one in enumerate(parameters) if one.arg in names}
