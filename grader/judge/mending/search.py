"""Finding a line at which one small edit makes a student's own answer pass.

The worker tries the edits on one call that failed, and sends a sketch of each result. The judge
runs the real checks under the few that look right. Every budget is a count and not a time, so a
busy machine finds the same line.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy

from grader.compare.failure import Failure
from grader.judge.calls.channel import Channel, Rules
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.exchange import Exchange, view
from grader.judge.calls.workers import Workers
from grader.judge.mending.edits import Candidate, Editor, Tier
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.pairs import UNKNOWN, Pair
from grader.judge.suite.checks import Check
from grader.result import Place
from grader.sandbox.connection import Died
from grader.submissions.steps import Step
from grader.wire.protocol import Call, EditTrial, Scene, WireError
from grader.wire.sketch import SKETCH_SIZE, Numbers, sketch

BUDGET = 1_500_000  # calls of Python and C functions, over all the edits of one answer
HEAVIER = 6  # work on tables and models gets so many times fewer, since each of its calls is slow
_HEAVY = re.compile(r"\b(?:import|from) +(?:pandas|sklearn|statsmodels|matplotlib)\b")
COST_OF_AN_EDIT = 400  # in such calls, to compile it and sketch its result
MAX_CHECK_RUNS = 60
CALLS_PER_RUN = 20  # a check that makes more counts as several
MAX_DEATHS = 2
MAX_REPLAYED = 8
MAX_LINES = 30_000  # that one trial may run
MAX_SOURCE = 5000
MAX_CONSTANTS = 8
FIRST_BATCH, LARGEST_BATCH = 16, 128  # the search ends with the batch that holds a passing edit
BYTES_PER_CALL = 8000  # a call on an array of this size counts twice


class Found(NamedTuple):
    place: Place
    candidate: Candidate
    source: str  # the edited statements


class Search:
    def __init__(
        self,
        workers: Workers,
        pairs: Sequence[Pair],
        outcomes: Sequence[Outcome],
        run: Callable[[Check, Workers, Rules], Outcome],
    ) -> None:
        """`pairs` are the calls of one failed run. An edit must pass each outcome's check."""
        self._workers, self._run = workers, run
        self._checks = [outcome.check for outcome in outcomes]
        self._outcome = pairs[0].outcome
        self._calls = _to_replay(pairs)
        rights = {id(one.call): one.right for one in pairs}
        wanted = [rights.get(id(call), call.value) for call in self._calls]
        is_known = all(one is not UNKNOWN for one in wanted)
        self._wanted = sketch(wanted) if is_known else None
        compared = getattr(self._outcome.error, "compared", None)
        # Elsewhere the check may accept other answers than the reference's.
        self._is_only_answer = is_known and bool(compared) and _is_from(compared, self._calls)
        is_heavy = _HEAVY.search(workers.work.file.source) or workers.work.exercise.is_notebook
        self._budget = BUDGET // HEAVIER if is_heavy else BUDGET
        self._runs = self._deaths = 0
        self._seen: set[bytes] = set()
        self._known_costs: dict[Editor, tuple[int, int] | None] = {}

    def passing(
        self, name: str, parts: Sequence[Step], last_tier: Tier, first_tier: Tier = Tier.PARAMETERS
    ) -> Iterator[Found]:
        """Edits under which every check passes, the likeliest first."""
        if not self._calls:
            return
        editors = list(self._editors(name, parts))
        for tier in (tier for tier in Tier if first_tier <= tier <= last_tier):
            # An edit that gives the reference's value is tried before any that merely differs.
            later = []
            for file, editor in editors if tier != Tier.PARAMETERS else editors[:1]:
                for candidate, is_match in self._promising(editor, tier):
                    if not is_match:
                        later.append((file, editor, candidate))
                    elif self._passes(editor, candidate):
                        yield self._found(file, editor, candidate)
            for file, editor, candidate in later[: MAX_CHECK_RUNS // 3]:
                if self._passes(editor, candidate):
                    yield self._found(file, editor, candidate)

    def _found(self, file: str, editor: Editor, candidate: Candidate) -> Found:
        place = self._workers.work.submission.files[file].place(candidate.line)
        return Found(place, candidate, candidate.edit.applied(editor.source))

    def _editors(self, name: str, parts: Sequence[Step]) -> Iterator[tuple[str, Editor]]:
        """A variable is worked out again from its steps. A function finds its helpers anew."""
        work, answer = self._workers.work, parts[-1]
        steps = [step for step in parts if _can_run_again(step.node)]
        steps = [step for step in steps if step.file == work.program.main]
        if answer not in steps:
            return
        is_function = isinstance(answer.node, ast.FunctionDef)
        names = {*work.exercise.parameters, *(one for step in parts for one in step.binds)} - {name}
        for group in [[step] for step in reversed(steps)] if is_function else [steps]:
            editor = Editor(
                [step.node for step in group], names, _constants(work.exercise.statement)
            )
            if len(editor.source) <= MAX_SOURCE:
                yield answer.file, editor

    def _promising(self, editor: Editor, tier: Tier) -> Iterator[tuple[Candidate, bool]]:
        """Those that change the result, each with whether it is then the reference's."""
        if not self._has_budget() or not (costs := self._costs(editor)):
            return
        lines, cost = costs
        bans = [ban.rpartition(".")[2] for ban in self._workers.work.exercise.forbid]
        candidates = [
            one
            for one in editor.candidates(tier, self._is_symbolic())
            if not any(re.search(rf"\b{re.escape(ban)}\b", one.edit.text) for ban in bans)
        ]
        # A loop that a misplaced `return` had cut short runs for far longer once that is moved.
        size, most_lines = FIRST_BATCH, MAX_LINES if tier == Tier.LAYOUT else 0
        while self._has_budget() and (batch := candidates[: min(size, self._budget // cost)]):
            del candidates[: len(batch)]
            size = min(2 * size, LARGEST_BATCH)
            self._budget -= cost * len(batch)
            edits = tuple(one.edit for one in batch)
            limit, most_lines = max(most_lines, 10 * lines + 200), 0
            rows = self._ask(EditTrial(editor.source, self._requests(), edits, limit))
            if not isinstance(rows, np.ndarray) or rows.shape != (len(batch), SKETCH_SIZE + 1):
                continue
            for candidate, row in zip(batch, rows.astype(float), strict=True):
                if self._wanted is not None and _is_near(row, self._wanted):
                    yield candidate, True
                elif row[0] >= 0 and not self._is_only_answer and row.tobytes() not in self._seen:
                    self._seen.add(row.tobytes())
                    yield candidate, False

    def _costs(self, editor: Editor) -> tuple[int, int] | None:
        """The lines that a trial runs, and what it takes from the budget."""
        if editor not in self._known_costs:
            match self._ask(EditTrial(editor.source, self._requests(), most_lines=MAX_LINES)):
                case (int(lines), int(calls)) if 0 <= lines <= MAX_LINES and calls >= 0:
                    values = [part for one in self._calls for part in (one.arguments, one.result)]
                    size = sum(len(one.bulk) for one in values if one)
                    work = (calls + lines) * (1 + size // BYTES_PER_CALL)
                    cost = work + len(editor.source) + COST_OF_AN_EDIT
                    self._known_costs[editor] = lines, cost
                case _:
                    self._known_costs[editor] = None
        return self._known_costs[editor]

    def _passes(self, editor: Editor, candidate: Candidate) -> bool:
        if not self._has_budget():
            return False
        edited = candidate.edit.applied(editor.source)
        for check in self._checks:
            rules = Rules(
                "secret" if check.hidden else "either", self._outcome.until, edited=edited
            )
            outcome = self._run(check, self._workers, rules)
            self._runs += 1 + len(outcome.exchanges) // CALLS_PER_RUN
            self._deaths += outcome.status == "timeout"
            if outcome.status != "passed":
                self._checks.remove(check)
                self._checks.insert(0, check)  # it is the likeliest to stop the next edit too
                return False
        return True

    def _has_budget(self) -> bool:
        return self._runs < MAX_CHECK_RUNS and self._deaths < MAX_DEATHS

    def _requests(self) -> tuple[Call, ...]:
        scene = Scene(copies_back=self._outcome.check.imported)
        return tuple(
            Call(one.handle, one.attribute, one.arguments, scene=scene) for one in self._calls
        )

    def _is_symbolic(self) -> bool:
        call = self._calls[0]
        given = view(call.arguments, trusting=True)[0] if call.arguments else ()
        return any(isinstance(one, sympy.Basic) for one in (*given, call.value))

    def _ask(self, trial: EditTrial) -> Any:
        rules = Rules("either" if isinstance(self._outcome, PublicOutcome) else "secret")
        conversation = Conversation(Channel(self._workers, self._outcome.until, rules))
        conversation.lent[:] = self._outcome.lent
        try:
            return conversation.try_out(trial)
        except (Died, WireError):
            self._deaths += 1
            return None


def _to_replay(pairs: Sequence[Pair]) -> list[Exchange]:
    """The call that failed, after any that made the objects which it uses."""
    outcome = pairs[0].outcome
    own = [one.call for one in pairs]
    blamed = outcome.judged
    chosen = [call for call in own if call is blamed] or own[-3:]
    if isinstance(outcome.error, Failure) and not _is_from(outcome.error.compared, chosen):
        chosen = own[-3:]
    end = next(index for index, call in enumerate(outcome.exchanges) if call is chosen[-1])
    if not all(call.is_data for call in outcome.exchanges[:end]):
        chosen = [call for call in outcome.exchanges[: end + 1] if not call.inspects]
    is_whole = not any(call.is_abridged for call in chosen)
    return chosen if is_whole and len(chosen) <= MAX_REPLAYED else []


def _is_from(compared: Any, calls: Sequence[Exchange]) -> bool:
    return bool(compared) and any(compared.actual is call.value for call in calls)


def _is_near(row: Numbers, wanted: Numbers) -> bool:
    with np.errstate(all="ignore"):
        room = 1e-4 * np.abs(wanted) + 1e-9
        is_equal = (row == wanted) | (np.isnan(row) & np.isnan(wanted))
        return bool((is_equal | (np.abs(row - wanted) <= room)).all())


def _can_run_again(statement: ast.stmt) -> bool:
    """Without changing any object that is already there."""
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name | ast.Tuple) for target in statement.targets)
    return isinstance(statement, ast.FunctionDef)


def _constants(statement: str) -> list[float]:
    """The numbers that it mentions most."""
    found = Counter(re.findall(r"(?<![\w.])(?:0|[1-9]\d*)(?:\.\d+)?(?![\w.]\w)", statement))
    texts = [text for text, _ in found.most_common() if text not in ("0", "1", "2", "0.5")]
    return [ast.literal_eval(text) for text in texts[:MAX_CONSTANTS] if len(text) < 10]
