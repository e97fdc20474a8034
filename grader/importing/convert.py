"""From a master notebook to the files of an exercise whose reference passes every check."""

import ast
from typing import Any, NamedTuple

import tomlkit

from grader.course import packages, settings
from grader.importing import notebooks, supplies
from grader.importing.check_files import Draft, check_file, drafts
from grader.importing.history import History, python_of
from grader.importing.master import Master, Remark
from grader.importing.preamble import TRUSTS, Trust
from grader.importing.rewrite import runs_text
from grader.importing.translate import Translator
from grader.importing.trial import Findings, SolutionRun, trials
from grader.text import counted

# Neither tool limits memory, and nbgrader gives each cell 30 seconds.
LIMITS = {"seconds": 30, "load_seconds": 120, "memory_mb": 2048}


class Converted(NamedTuple):
    files: dict[str, bytes]  # by their paths in the course
    settings: dict[str, Any]
    packages: list[str]
    checks: list[Draft]
    master: Master
    given: list[str]  # the data files and modules that students get
    hidden: list[str]
    trusting: list[int]  # the cells of tests that take their helpers from the student's notebook


def convert(master: Master, name: str) -> Converted:
    return _Conversion(master, name).run()


class _Conversion:
    def __init__(self, master: Master, name: str) -> None:
        self.master, self.name = master, name
        self.given, self.hidden = supplies.files(master, name)
        self.packages = supplies.needed_packages(master, (self.given | self.hidden).values())
        self.settings: dict[str, Any] = dict(LIMITS)
        if master.seed is not None:
            self.settings["seed"] = master.seed
        if master.pinned:
            self.settings["pinned"] = master.pinned
        self.history = History(master)
        self.translate = Translator(self.history, self.given, self.hidden)
        self.trusts = {test.name: TRUSTS[0] for test in master.tests}
        self.checks = drafts(master)

    def run(self) -> Converted:
        for draft in list(self.checks):
            if fault := self._fault(draft):
                self._drop(draft, fault)
        if self.checks:
            with trials(self.packages) as trial:
                findings = self._settle(trial)
            self._remark_on(findings)
        if not (self.checks or self.master.manual):
            first = min(self.master.remarks, key=lambda remark: (not remark.cell, remark.cell))
            raise self.master.error(first.cell, f"{first.text} No test carried over.")
        tests = [test for draft in self.checks if draft.points for test in draft.tests]
        return Converted(
            self._files(),
            self.settings,
            self.packages,
            self.checks,
            self.master,
            given=sorted(self.given),
            hidden=sorted(self.hidden),
            trusting=sorted({test.number for test in tests if self.trusts[test.name].everything}),
        )

    def _settle(self, trial: SolutionRun) -> Findings:
        """Each test trusts the student's notebook no further than it must."""
        config = {"packages": self.packages, "exercises": {self.name: self.settings}}
        course = {settings.FILE.as_posix(): tomlkit.dumps(config).encode()}
        first = findings = trial(course | self._files())
        while self._trust_more(findings):
            findings = trial(course | self._files())
        for draft in list(self.checks):
            if file := findings.written.get(draft.name):
                self._drop(draft, f"It writes {file} into the course. Use a temporary folder.")
            elif draft.name in findings.failed:
                reason = first.failed.get(draft.name) or findings.failed[draft.name]
                self._drop(draft, f"The master's own solution does not pass it: {reason}")
        return findings

    def _trust_more(self, findings: Findings) -> bool:
        """Whether any test is now written differently."""
        changed = False
        for draft in (draft for draft in self.checks if len(draft.tests) == 1):
            [test], now = draft.tests, self.trusts[draft.tests[0].name]
            options: tuple[Trust, ...] = ()
            if draft.name in findings.failed:
                options = TRUSTS[TRUSTS.index(now) + 1 :]
            elif draft.name in findings.slow:  # the instructor's cells would be run for each check
                options = (now._replace(data=True),)
            for trust in options:
                is_other = self.translate(test, trust).code != self.translate(test, now).code
                if is_other or trust.shares > now.shares:
                    self.trusts[test.name], changed = trust, True
                    break
        return changed

    def _fault(self, draft: Draft) -> str:
        """Why it cannot even be tried."""
        try:
            for test in draft.tests:
                ast.parse(python_of(test.source))
            alone = check_file(
                self.master, [draft], self.translate, self.trusts, hidden=draft.hidden
            )
            compile(alone, draft.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            return f"Python cannot read it as a check ({error.msg})."
        if runs_text(alone):
            return "It uses `exec` or `eval`, which could run a student's text unconfined."
        return ""

    def _drop(self, draft: Draft, reason: str) -> None:
        self.checks.remove(draft)
        worth = counted(round(draft.points, 4), "point")
        text = f"This test ({worth}) was left out. {reason}"
        self.master.remarks.append(Remark(draft.tests[0].number, text, draft.points))

    def _remark_on(self, findings: Findings) -> None:
        remarks = self.master.remarks
        for statement, cell in self.history.unavailable.items():
            module = statement.split()[1].partition(".")[0]
            if module != "otter":
                remarks.append(Remark(cell, f"`{statement}` fails here. {_import_advice(module)}"))
        explained = set(self.history.unavailable.values())
        for place, error in sorted(dict(reversed(findings.errors)).items()):
            cell = self.master.cells[place - 1].number
            remedy = " Put that file beside the master." if "FileNotFound" in error else ""
            # A cell that fails leaves names undefined, so those errors would bury their cause.
            is_sequel = error.startswith("NameError") and any(one < cell for one in explained)
            if cell not in explained and not is_sequel:
                remarks.append(Remark(cell, f"The solution fails here: {error}.{remedy}"))
            explained.add(cell)

    def _files(self) -> dict[str, bytes]:
        name, master = self.name, self.master
        public, secret = f"exercises/{name}", f"solutions/{name}/{name}"
        texts = {
            f"{public}/{name}.ipynb": notebooks.stub(master, name, self._checked()),
            f"{public}/checks/test_{name}.py": self._check_file(hidden=False),
            f"{secret}/reference.ipynb": notebooks.reference(master),
        }
        if any(draft.hidden for draft in self.checks):
            texts[f"{secret}/test_{name}_hidden.py"] = self._check_file(hidden=True)
        files = {f"{public}/{path}": file.read_bytes() for path, file in self.given.items()}
        files |= {f"{secret}/{path}": file.read_bytes() for path, file in self.hidden.items()}
        return files | {path: text.encode() for path, text in texts.items()}

    def _checked(self) -> dict[str, int]:
        """The questions that have a public check, each with its last test's cell."""
        public = {draft.tests[0].question for draft in self.checks if not draft.hidden}
        return {one.question: one.number for one in self.master.tests if one.question in public}

    def _check_file(self, *, hidden: bool) -> str:
        return check_file(self.master, self.checks, self.translate, self.trusts, hidden=hidden)


def _import_advice(module: str) -> str:
    package = packages.package_of(module)
    if packages.is_installed(package):
        return f"Mend it, or install the version of {package} that it was written for."
    return f"Try: {packages.install_command([package])}"
