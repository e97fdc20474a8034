"""From a master notebook to the files of an exercise whose reference passes every check."""

import ast
import re
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from grader.course import packages, settings
from grader.course.exercise import REFERENCE_FILES, read_source
from grader.course.masters import Link
from grader.importing import mentions, notebooks, own_output, supplies, teaching
from grader.importing.blind_spots import blind_spot
from grader.importing.check_files import Draft, check_file, drafts, is_secret, manual_checks
from grader.importing.history import History, import_folders, python_of
from grader.importing.master import SHORTEST_SEED, Master, Test
from grader.importing.preamble import TRUSTS, Trust, first_trust
from grader.importing.probe import Probe
from grader.importing.reading import kept_beside
from grader.importing.rewrite import runs_text
from grader.importing.translate import Translator
from grader.importing.trial import Findings, SolutionRun, already_there, trials
from grader.submissions.reads import Reads
from grader.text import counted

# Neither tool limits memory, and nbgrader gives each cell 30 seconds.
LIMITS = {"seconds": 30, "load_seconds": 120, "memory_mb": 2048}
_SET_BY_JUPYTER = re.compile(r"_{1,3}|_i?\d+|In|Out")
_LISTS_A_FOLDER = re.compile(r"\b(?:[ir]?glob|listdir|iterdir|scandir|walk)\(")
_SAFE_TO_READ = (".py", ".csv", ".tsv", ".txt", ".json", ".dat")


class Converted(NamedTuple):
    files: dict[str, bytes]  # by their paths in the course
    settings: dict[str, Any]
    packages: list[str]
    checks: list[Draft]
    master: Master
    supplies: supplies.Supplies
    trusting: list[int]  # the cells of tests that take their helpers from the student's notebook
    cells: dict[str, int]  # the master's cell for each check and each mistake

    @property
    def faults(self) -> list[str]:
        return [remark.text for remark in self.master.remarks if remark.is_fault]

    @property
    def lost(self) -> float:
        return sum(remark.lost for remark in self.master.remarks)


def convert(master: Master, link: Link) -> Converted:
    folder = master.path.parent.resolve()
    chapter = [link.root / "exercises" / link.chapter] if link.is_inside else []
    folders = (folder, *(folder / name for name in import_folders(master)), *chapter)
    with Probe(folders) as probe:
        return _Conversion(master, link, probe).run()


class _Conversion:
    def __init__(self, master: Master, link: Link, probe: Probe) -> None:
        self.master, self.link = master, link
        self.supplies = supplies.files(master, link.name, kept_beside(master.path))
        self.packages = supplies.needed_packages(master, self.supplies.paths)
        self.settings = _settings(master, self.supplies, link)
        self.student_modules = supplies.student_modules(master, self.supplies)
        self.history = History(
            master, probe, self.student_modules, self.supplies.given, is_native=link.is_inside
        )
        self.translate = Translator(self.history, self.supplies)
        self.trusts = {test.name: self._first_trust(test) for test in master.tests}
        self.checks = drafts(master)
        self.manual = manual_checks(master, self.checks, plain=link.is_inside)

    def run(self) -> Converted:
        master = self.master
        for draft in list(self.checks):
            if fault := self._fault(draft):
                self._drop(draft, fault)
        if self.link.is_inside and self._are_all_native():
            for cell in (cell for cell in master.cells if cell.is_code and cell.is_answer):
                cell.stub = cell.stub and notebooks.with_raising_stubs(cell.stub)
        self._look_for_leaks()
        own_output.stop_at_saving(master, self.supplies.given)
        for test in master.tests:
            if text := blind_spot(test.source, self.history.globals_of_answers):
                master.fault(test.number, f"{text} Assert something of the result instead.")
        if self.checks or master.manual:
            with trials(self.packages) as trial:
                self._remark_on(self._settle(trial))
        if not (self.checks or master.manual):
            first = min(master.remarks, key=lambda remark: (not remark.cell, remark.cell))
            raise master.error(first.cell, f"{first.text} No test carried over.")
        tests = [test for draft in self.checks if draft.points for test in draft.tests]
        cells = {draft.name: draft.tests[0].number for draft in self.checks}
        cells |= {name: one.number for name, one in self.manual.items()}
        cells |= {f"{mistake.name}.py": mistake.number for mistake in master.mistakes}
        return Converted(
            self._files(),
            self.settings,
            self.packages,
            self.checks,
            master,
            self.supplies,
            trusting=sorted({test.number for test in tests if self.trusts[test.name].everything}),
            cells=cells,
        )

    def _first_trust(self, test: Test) -> Trust:
        body = list(self.history.statements(test.source, test.number))
        return first_trust(body, self.history.above(test))

    def _are_all_native(self) -> bool:
        return all(self.translate(test, TRUSTS[0]).is_native for test in self.master.tests)

    def _settle(self, trial: SolutionRun) -> Findings:
        """Each test trusts the student's notebook no further than it must."""
        there, own_settings = already_there(self.link)
        config = {
            "packages": self.packages,
            "exercises": {self.link.name: own_settings | self.settings},
        }
        course = there | {settings.FILE.as_posix(): tomlkit.dumps(config).encode()}
        names = {draft.name for draft in self.checks}
        first = findings = trial(course | self._files(), names)
        failed, written = dict(first.failed), dict(first.written)
        while names := self._trust_otherwise(findings):
            findings = trial(course | self._files(), names)
            failed = {name: why for name, why in failed.items() if name not in names}
            failed |= findings.failed
            written |= findings.written
        for draft in list(self.checks):
            if file := written.get(draft.name):
                self._drop(draft, f"It writes {file} into the course. Use a temporary folder.")
            elif draft.name in failed:
                reason = first.failed.get(draft.name) or failed[draft.name]
                self._drop(draft, f"The master's own solution does not pass it: {reason}")
        return first

    def _trust_otherwise(self, findings: Findings) -> set[str]:
        """Returns the checks that are now written differently."""
        changed = set()
        for draft in self.checks:
            [test, *others] = draft.tests
            if draft.name in findings.objects and not others:
                trust = self._next_trust(test, draft.name, findings)
                self.trusts[test.name] = trust or self.trusts[test.name]
                changed |= {test.name} if trust else set()
        return {draft.name for draft in self.checks for test in draft.tests if test.name in changed}

    def _next_trust(self, test: Test, check: str, findings: Findings) -> Trust | None:
        now = self.trusts[test.name]
        body = self.translate(test, now)
        options: tuple[Trust, ...] = ()
        if not now.objects and (objects := body.given & findings.objects[check]):
            options = tuple(trust for trust in TRUSTS if trust.objects or not trust.data)
            if any(re.search(rf"\b{name}\.(?:assert|check)", test.source) for name in objects):
                options = tuple(trust for trust in options if not trust.confirmed)  # it is a tool
        elif check in findings.failed:
            later = TRUSTS[TRUSTS.index(now) + 1 :]
            options = tuple(trust for trust in later if now.confirmed or not trust.confirmed)
        elif check in findings.slow:  # the instructor's cells would be run for each check
            options = (now._replace(data=True, objects=True, confirmed=False),)
        for trust in options:
            if self.translate(test, trust).code != body.code or trust.shares > now.shares:
                return trust
        return None

    def _fault(self, draft: Draft) -> str:
        """Why it cannot even be tried."""
        try:
            trees = [ast.parse(python_of(test.source)) for test in draft.tests]
            alone = self._check_file([draft], hidden=draft.hidden)
            compile(alone, draft.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            return f"Python cannot read it as a check ({error.msg})."
        if runs_text(alone):
            return "It uses `exec` or `eval`, which could run a student's text unconfined."
        for name in (name for tree in trees for name in Reads(tree.body).now):
            if _SET_BY_JUPYTER.fullmatch(name):
                return f"It reads `{name}`, which only Jupyter sets. That is not supported."
        for name in self.supplies.student_files:
            if repr(name) in alone and not name.endswith(_SAFE_TO_READ):
                return f"It reads a student's {name}. Only text and tables are safe to read."
        if name := self._missed_in_a_listing(alone):
            return f"It lists a folder, where it would not find the hidden {name}. Name each file."
        fixtures = self.translate(draft.tests[0], TRUSTS[0]).fixtures
        if not draft.hidden and {"reference", "replace_data"} & set(fixtures):
            return "Only a hidden test can use `reference` or `replace_data`. Add `hidden: true`."
        return ""

    def _missed_in_a_listing(self, check: str) -> str:
        """A check runs among the files that students get, and is handed a hidden one by name."""
        if not _LISTS_A_FOLDER.search(check):
            return ""
        found = mentions.matched(self.master, [check])
        folders = filter(Path.is_dir, mentions.named(self.master, [check]))
        found += [path for folder in folders for path in folder.rglob("*")]
        listed = {path.resolve() for path in found}
        return next((name for name, path in self.supplies.hidden.items() if path in listed), "")

    def _drop(self, draft: Draft, reason: str) -> None:
        self.checks.remove(draft)
        text = f"This test ({counted(round(draft.points, 4), 'point')}) was left out. {reason}"
        self.master.fault(draft.tests[0].number, text, draft.points)

    def _remark_on(self, findings: Findings) -> None:
        master = self.master
        for statement, number in self.history.unavailable.items():
            module = statement.split()[1].partition(".")[0]
            if module != "otter":
                master.note(number, f"`{statement}` fails here. {_import_advice(module)}")
        explained = set(self.history.unavailable.values())
        for place, error in sorted(dict(reversed(findings.errors)).items()):
            cell = master.cells[place - 1]
            remedy = " Put that file beside the master." if "FileNotFound" in error else ""
            for name in re.findall(r"^FileNotFoundError: (?:.*'([^']+)'|(.+) not found)", error):
                self.supplies.awaited.append(master.path.parent / "".join(name))
            # A cell that fails leaves names undefined, so those errors would bury their cause.
            is_sequel = error.startswith("NameError") and any(n < cell.number for n in explained)
            is_meant = any("ename" in output for output in cell.original.get("outputs", ()))
            own_output.stop_at_refusal(master, cell, error, self.supplies.given)
            if not (cell.number in explained or is_sequel or is_meant):
                master.note(cell.number, f"The solution fails here: {error}.{remedy}")
            explained.add(cell.number)

    def _look_for_leaks(self) -> None:
        cells = self.master.cells
        marked = {cell.question for cell in cells if cell.is_answer and cell.stub != cell.solved}
        for cell in (cell for cell in cells if cell.is_unmarked):
            text = "It is a solution, but has no `# SOLUTION` line, so students get all of it."
            if cell.question in marked and not self.link.is_inside:  # it may only be a start
                cell.is_unmarked = False
                self.master.note(cell.number, text)
            else:
                self.master.fault(cell.number, f"{text} Mark it, or move it out of its block.")
        for number in _with_the_seed(self.master):
            self.master.fault(number, "Students would see the secret seed here. Take it out.")
        for name, path in (self.supplies.given | self.supplies.hidden).items():
            imports = mentions.modules_in(read_source(path)) if name.endswith(".py") else ()
            for module in (module for module in self.student_modules if module in imports):
                text = f"{name} imports {module}, and a test would not get the student's."
                self.master.fault(0, text)

    def _files(self) -> dict[str, bytes]:
        name, master = self.link.name, self.master
        public, secret = f"exercises/{self.link.chapter}", f"solutions/{self.link.chapter}/{name}"
        texts = {
            f"{public}/{name}.ipynb": notebooks.stub(master, name, self._checked()),
            f"{public}/checks/test_{name}.py": self._check_file(self.checks, hidden=False),
            f"{secret}/reference.ipynb": notebooks.reference(master),
        }
        if any(draft.hidden for draft in self.checks) or any(map(is_secret, master.manual)):
            texts[f"{secret}/test_{name}_hidden.py"] = self._check_file(self.checks, hidden=True)
        if master.hints:
            texts[f"{public}/hints/{name}.md"] = teaching.hint_file(master)
        for mistake in master.mistakes:
            texts[f"{secret}/mistakes/{mistake.name}.py"] = teaching.mistake_file(mistake)
        folders = {
            public: self.supplies.given,
            secret: self.supplies.hidden,
            f"{secret}/{REFERENCE_FILES}": self.supplies.own,
        }
        files = {
            f"{folder}/{path}": file.read_bytes()
            for folder, own in folders.items()
            for path, file in own.items()
        }
        files |= {f"{public}/{path}": content for path, content in master.made_files.items()}
        return files | {path: text.encode() for path, text in texts.items()}

    def _checked(self) -> dict[str, int]:
        """The questions that have a public check, each with its last test's cell."""
        public = {draft.tests[0].question for draft in self.checks if not draft.hidden}
        return {one.question: one.number for one in self.master.tests if one.question in public}

    def _check_file(self, checks: list[Draft], *, hidden: bool) -> str:
        return check_file(
            self.master, checks, self.manual, self.translate, self.trusts, hidden=hidden
        )


def _settings(master: Master, files: supplies.Supplies, link: Link) -> dict[str, Any]:
    """For course.toml. A master that was written for this course has the course's limits."""
    limits = {} if link.is_inside else dict(LIMITS)
    if master.seconds and master.seconds > LIMITS["seconds"]:
        limits = LIMITS | {"seconds": master.seconds, "load_seconds": max(master.seconds, 120)}
    own = {
        "pinned": master.pinned,
        "student_files": files.student_files,
        "notebooks": [name for name in (*files.given, *master.made_files) if name[-6:] == ".ipynb"],
        "submitted_as": master.assignment and f"{master.assignment}/{master.path.name}",
    }
    seed = {} if master.seed is None else {"seed": master.seed}
    return limits | seed | {key: value for key, value in own.items() if value}


def _with_the_seed(master: Master) -> list[int]:
    """The cells that show the seed that otter marks with, unless students are to have that too."""
    shown = {
        cell.number: cell.stub or "" for cell in master.cells if cell.is_code and not cell.is_test
    }
    tests = {test.number: test.source for test in master.tests if not test.hidden}
    return [
        number
        for name, seed in (*master.pinned.items(), ("seed", master.seed or 0))
        if seed >= SHORTEST_SEED and not any(f"{name} = {seed}" in one for one in shown.values())
        for number, source in (shown | tests).items()
        if re.search(rf"(?<![\w.]){seed}(?![\w.])", source)
    ]


def _import_advice(module: str) -> str:
    package = packages.package_of(module)
    if packages.is_installed(package):
        return f"Mend it, or install the version of {package} that it was written for."
    return f"Try: {packages.install_command([package])}"
