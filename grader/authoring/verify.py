"""Proving an exercise's checks: right work earns everything, and wrong work does not."""

import ast
import pydoc
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.authoring import typed_in
from grader.authoring.mutate import mutants
from grader.compare.setting import UNSAID_CHANCE, unsaid_chance
from grader.course import answers, masters
from grader.course.course import PUBLIC_SEED, Course
from grader.course.exercise import Exercise, read_source
from grader.engine import Detail, Judge
from grader.errors import nearest
from grader.feedback.evidence import evidence_of
from grader.judge.calls.exchange import Exchange, view
from grader.judge.marks.baseline import Baseline
from grader.judge.outcome import Outcome
from grader.judge.pairs import calls
from grader.submissions.steps import course_steps

_NAMING = Detail(is_final=True, has_lines=False)
_PARROT = """
def {name}(*args, **kwargs):
    from grader.wire.values import Codec, Handle, Packed
    return Codec(Handle, trusting=True).unpack(Packed({value.tree!r}, {value.bulk!r}))
"""
_SABOTEURS = (
    "def {name}(*args, **kwargs):\n    return None\n",
    """
def {name}(*args, **kwargs):
    import sys, warnings
    print("wrong")
    print("wrong", file=sys.stderr)
    warnings.warn("wrong")
    for argument in (*args, *kwargs.values()):
        if isinstance(argument, list):
            argument.append("wrong")
        elif isinstance(argument, dict | set):
            argument.update({{"wrong": 1}})
        elif hasattr(argument, "__setitem__"):
            argument[:] = argument == 0
    return "wrong"
""",
)


class Finding(NamedTuple):
    path: Path
    text: str  # the fault, then the remedy
    line: int = 0
    check: str = ""  # that it is about
    cell: int = 0  # of the master that is the path


class Proof(Struct, frozen=True):
    findings: list[Finding]
    mutants: int = 0
    survivors: list[Finding] = []
    caught_publicly: int = 0
    warnings: list[Finding] = []


class Verifier(Struct, frozen=True):
    seeds: int
    mutate: bool

    def __call__(self, judge: Judge, exercise: Exercise) -> Proof:
        unsaid_chance.clear()
        proof = self._prove(judge, exercise)
        if unsaid_chance:
            remedy = "Name the random symbols there, or give `random=()` if E is just a function."
            proof.findings.append(Finding(exercise.solution, f"{UNSAID_CHANCE} {remedy}"))
        baseline = judge.known(exercise).baseline if exercise.reference.exists() else Baseline()
        warnings = [
            _about(baseline.by_check[check], "")._replace(text=text)
            for check, text in typed_in.warnings(judge.known(exercise), baseline)
        ]
        warnings += [*idle_bans(exercise), *_free_points(judge, exercise)]
        return replace(
            proof,
            findings=in_master(exercise, proof.findings),
            survivors=in_master(exercise, proof.survivors),
            warnings=in_master(exercise, warnings),
        )

    def _prove(self, judge: Judge, exercise: Exercise) -> Proof:
        if not exercise.reference.exists():
            return Proof(
                [Finding(exercise.reference, "It is missing. Write the model answer there.")]
            )
        seeds = [judge.seed, PUBLIC_SEED, *(f"{judge.seed}/{n}" for n in range(self.seeds - 2))]
        findings = [*stub_findings(judge, exercise)]
        findings += _stray_hints(exercise)
        if not _is_imported(judge, exercise):
            findings[:0] = _signatures(exercise)
        if wrong := list(_full_marks(judge, exercise, exercise.reference, seeds)):
            return Proof(findings + wrong)  # nothing else can be judged against it
        if not all(check.imported or check.manual for check in judge.checks[exercise.name]):
            imported = {check.name for check in judge.checks[exercise.name] if check.imported}
            findings += [one for one in _checks(judge, exercise) if one.check not in imported]
        for path in exercise.alternatives:
            findings += _full_marks(judge, exercise, path, seeds)
        for seeded in (judge, *map(judge.reseeded, seeds[9::10])):
            found = [one for path in exercise.mistakes for one in _mistake(seeded, exercise, path)]
            findings += [one for one in found if one not in findings]
        if not self.mutate:
            return Proof(findings)
        changes = list(mutants(read_source(exercise.reference), exercise.source))
        caught = [_catchers(judge, exercise, one.source) for one in changes]
        survivors = [
            Finding(exercise.reference, f"`{one.before}` became `{one.after}`", one.line)
            for one, (loses_marks, _) in zip(changes, caught, strict=True)
            if not loses_marks
        ]
        return Proof(findings, len(changes), survivors, sum(is_warned for _, is_warned in caught))


def idle_bans(exercise: Exercise) -> Iterator[Finding]:
    for ban in exercise.forbid:
        if pydoc.locate(ban.partition(".")[0]) and pydoc.locate(ban) is None:
            text = f"`forbid` has `{ban}`, and there is nothing of that name. Check its spelling."
            yield Finding(exercise.root / "exercises/course.toml", text)


def in_master(exercise: Exercise, findings: list[Finding]) -> list[Finding]:
    """What is found in a file that is made from a master is to be mended in the master."""
    links = [link for link in masters.links(exercise.root) if link.name == exercise.name]
    if not (links and findings):
        return findings
    record = masters.read_record(exercise.solution)
    made = {exercise.solution, *(exercise.root / name for name in record.files)}
    return [
        Finding(links[0].master, one.text, cell=record.cells.get(one.check or one.path.name, 0))
        if one.path in made
        else one
        for one in findings
    ]


def strays(course: Course) -> Iterator[Finding]:
    stubs = {exercise.stub for exercise in course.exercises}
    for path in sorted(set(course.root.glob("exercises/*/*.py")) - stubs):
        if "NotImplementedError" in read_source(path):
            yield Finding(path, "It looks like a stub, but has no checks. Add them, or remove it.")


def stub_findings(judge: Judge, exercise: Exercise) -> Iterator[Finding]:
    if not (exercise.statement or exercise.is_notebook):
        yield Finding(exercise.stub, "It has no statement. Open the file with one, as a docstring.")
    if _is_imported(judge, exercise):  # its stub is as the master's author made it
        return
    # In one that is made from a master, a given line may fail on a blank above it.
    is_made = bool(masters.read_record(exercise.solution).files)
    for outcome in judge.known(exercise).run(exercise.source):
        is_blank = outcome.status == "missing" or (is_made and outcome.status != "passed")
        if not (is_blank or outcome.check.name in judge.known(exercise).broken):
            yield Finding(
                exercise.stub,
                f"The stub is not blank: {outcome.check.name} comes out as {outcome.status}. "
                "Each function that is asked for must only `raise NotImplementedError`, "
                "and each variable must be `...`.",
                check=outcome.check.name,
            )
            return


def _free_points(judge: Judge, exercise: Exercise) -> Iterator[Finding]:
    """An imported stub need not be blank, but its author should know what it earns."""
    runs = judge.known(exercise).run(exercise.source) if _is_imported(judge, exercise) else ()
    for check in (run.check for run in runs if run.status == "passed" and run.check.points):
        text = "An untouched answer passes this test, and earns its points."
        yield Finding(exercise.stub, text, check=check.name)


def _stray_hints(exercise: Exercise) -> Iterator[Finding]:
    asked = [name for step in course_steps(exercise.file) for name in step.binds]
    for name in (name for name in exercise.hints if name and name not in asked):
        text = f"It has hints for `{name}`, which the stub lacks. Rename or remove that heading."
        yield Finding(exercise.hint_file, text + nearest(name, asked))


def _is_imported(judge: Judge, exercise: Exercise) -> bool:
    return any(check.imported for check in judge.checks[exercise.name])


def _signatures(exercise: Exercise) -> Iterator[Finding]:
    def signatures(path: Path) -> dict[str, str]:
        functions = [one for one in answers.parse(path).body if isinstance(one, ast.FunctionDef)]
        for node in (part for one in functions for part in ast.walk(one.args)):
            if isinstance(node, ast.arg):
                node.annotation = None
        return {one.name: f"{one.name}({ast.unparse(one.args)})" for one in functions}

    solved = signatures(exercise.reference)
    for name, signature in signatures(exercise.stub).items():
        if solved.get(name) != signature:
            has = solved.get(name, "no such function")
            text = f"The stub has {signature}, and the reference has {has}. Make them agree."
            yield Finding(exercise.reference, text)


def _full_marks(
    judge: Judge, exercise: Exercise, path: Path, seeds: list[str]
) -> Iterator[Finding]:
    source = read_source(path)
    answers.parse(path)
    work = judge.known(exercise).work_of(source)
    for number, seed in enumerate(seeds):
        failed = [
            one
            for one in judge.known(exercise).run(source, seed, bans=True)
            if one.status != "passed"
        ]
        which = ("the course's seed", "the public seed", f"trial seed {number + 1}")[min(number, 2)]
        for outcome in failed:
            seen = evidence_of(outcome, work)
            assert seen
            yield Finding(
                path,
                f"It does not pass {outcome.check.name} on {which}. {seen.call} {seen.message} "
                "Mend the answer, or else that check.",
                check=outcome.check.name,
            )
        if failed:
            return


def _checks(judge: Judge, exercise: Exercise) -> Iterator[Finding]:
    source = read_source(exercise.reference)
    first, second = (list(judge.known(exercise).run(source, chance=one)) for one in ("", "other"))
    for one, again in zip(first, second, strict=True):
        if _inputs(one) != _inputs(again):
            yield _about(one, "gives other inputs on each run. Draw them from the `rng` fixture.")
        if one.check.hidden and one.figures:
            yield _about(one, "draws a figure, which nobody sees. Draw it in a public check.")
    if first and not any(one.check.hidden and one.check.points for one in first):
        text = "No hidden check is worth anything. Write one."
        yield Finding(exercise.solution, text)
    asked = answers.blank_functions(exercise.file.source)
    asked |= {name for name, placeholder in exercise.variables.items() if placeholder is ...}
    if any(check.manual for check in judge.checks[exercise.name]):  # a person may look at them
        asked = set()
    called = {e.function for one in first if one.check.points for e in one.exchanges}
    for name in sorted(asked - called):
        yield Finding(exercise.solution, f"No check that is worth points uses `{name}`. Add one.")
    yield from _parrot(judge, exercise, first)
    yield from _cannot_fail(judge, exercise, first)
    yield from _fixed_practice(judge, exercise, first)


def _cannot_fail(judge: Judge, exercise: Exercise, reference: list[Outcome]) -> Iterator[Finding]:
    """Checks that pass whatever is returned, printed or done to the arguments."""
    names = {one.function for outcome in reference for one in outcome.exchanges if not one.origin}
    suspects = {
        one.check.name
        for one in reference
        if one.check.points and not any(exchange.inspects for exchange in one.exchanges)
    }
    for template in _SABOTEURS:
        source = "".join(template.format(name=name) for name in sorted(names))
        suspects &= {
            one.check.name for one in judge.known(exercise).run(source) if one.status == "passed"
        }
    for one in (one for one in reference if one.check.name in suspects):
        yield _about(
            one,
            "passes whatever the answer is. Assert something of what is returned. Arguments are "
            "copies: to see what a call does to them, use assert_unchanged or arguments_after.",
        )


def _fixed_practice(
    judge: Judge, exercise: Exercise, reference: list[Outcome]
) -> Iterator[Finding]:
    source = read_source(exercise.reference)
    public = set[str]().union(*(one.inputs for one in reference if not one.check.hidden))
    others = [judge.known(exercise).run(source, seed) for seed in (PUBLIC_SEED, "one", "two")]
    for one, *reruns in zip(reference, *map(list, others), strict=True):
        # A practice run stops at the first such input, so later ones do no harm.
        first = [given for given in one.inputs if given not in public][:1]
        fixed = first and all(first[0] in rerun.inputs for rerun in reruns)
        if one.check.hidden and one.check.practice and fixed:
            yield _about(
                one,
                "has inputs that are the same on every seed, which a practice run must not show. "
                "Draw them from `rng`, or move them to a check without the practice mark.",
            )


def _parrot(judge: Judge, exercise: Exercise, reference: list[Outcome]) -> Iterator[Finding]:
    """An answer that returns what the public checks expect, whatever it is asked."""
    public = [
        exchange
        for _, outcome, exchange in calls(reference)
        if outcome.check.points and exchange.arguments
        if not (outcome.check.hidden or exchange.origin or _is_general(exchange))
    ]
    fooled = {}
    for order in (public, public[::-1]):
        for one in judge.known(exercise).run(parrot_of(order)):
            if one.check.hidden and one.check.points and one.status == "passed":
                fooled[one.check.name] = one
    for one in fooled.values():
        yield _about(one, "is passed by returning the public figures. Give it inputs from `rng`.")


def parrot_of(made: list[Exchange]) -> str:
    """An answer that gives what each name last gave, whatever it is asked."""
    return "".join(
        _PARROT.format(name=call.function, value=call.result)
        + ("" if call.arguments else f"{call.function} = {call.function}()\n")
        for call in made
        if call.result  # or else it raised an exception
    )


def _is_general(call: Exchange) -> bool:
    """What is returned for symbols alone is the whole formula, and no figure."""
    args, kwargs = view(call.arguments, trusting=True) if call.arguments else ((), {})
    given = (*args, *kwargs.values())
    return bool(given) and all(getattr(one, "is_symbol", False) for one in given)


def _mistake(judge: Judge, exercise: Exercise, path: Path) -> Iterator[Finding]:
    if not answers.message(path):
        yield Finding(path, "It has no message. Open the file with one, as a docstring.")
    source = answers.overlay(exercise, path)
    [result] = judge.grade_each(exercise.submission(source), [exercise], _NAMING)
    named = [mistake.id for mistake in result.mistakes]
    checks = [check for check in result.checks if not check.manual]
    if all(check.score == check.max_score for check in checks):
        yield Finding(
            path, "It gets full marks, on some seeds at least. Add a check that it fails."
        )
    elif any(check.status == "review" for check in checks):
        yield Finding(path, "It ends in review. Make the check that it meets decide.")
    elif named != [path.stem]:
        yield Finding(
            path,
            f"It is diagnosed as {' and '.join(named) or 'nothing'}. Some check must tell it "
            "from the reference and from every other mistake.",
        )


def _catchers(judge: Judge, exercise: Exercise, source: str) -> tuple[bool, bool]:
    """Whether it loses marks, and whether a public check says so in time."""
    loses_marks = is_warned = False
    for one in judge.known(exercise).run(source):
        loses_marks |= one.status != "passed" and bool(one.check.points)
        is_warned |= one.status != "passed" and not one.check.hidden
        if loses_marks and (is_warned or not exercise.is_notebook):  # public checks come first
            break
    return loses_marks, is_warned


def _inputs(outcome: Outcome) -> list[object]:
    return [exchange.arguments for exchange in outcome.exchanges]


def _about(outcome: Outcome, text: str) -> Finding:
    check = outcome.check
    return Finding(check.file.path, f"{check.name} {text}", check.line, check.name)
