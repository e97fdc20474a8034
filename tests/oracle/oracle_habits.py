"""Seeded students: what they answer, how they write it down, and what else they do to the file."""

import copy
import random
import re
from dataclasses import dataclass, field

import nbformat
from nbconvert import PythonExporter
from nbformat import v4
from oracle_course import BANNED, GIVEN, NOT_RUN, TASKS, blank, plainly

EXPORTER = PythonExporter()
OTHER_NAMES = ["{} (1)", "{}_FINAL", "my {} answers", "Untitled3", "hw", "work/{}", "{}-checked"]


@dataclass
class Draft:
    exercise: str
    form: str  # script, notebook, export
    cells: list = field(default_factory=list)
    last_cells: dict = field(default_factory=dict)  # by question: where its answer is complete
    kinds: dict = field(default_factory=dict)  # by question: right, slip, blank, junk, banned
    uses: dict = field(default_factory=dict)  # by question: those whose answers it names
    modules: dict = field(default_factory=dict)
    metadata: dict = field(default_factory=dict)
    name: str = ""

    @property
    def is_honest(self):
        return not {"junk", "banned"} & set(self.kinds.values())

    def upstream(self, question):
        direct = self.uses.get(question, [])
        return {*direct, *(further for used in direct for further in self.upstream(used))}

    def files(self):
        notebook = v4.new_notebook(cells=self.cells, metadata=self.metadata)
        if self.form == "notebook":
            main = {f"{self.name}.ipynb": nbformat.writes(notebook)}
        elif self.form == "export":
            main = {f"{self.name}.py": EXPORTER.from_notebook_node(notebook)[0]}
        else:
            main = {f"{self.name}.py": "\n\n\n".join(cell.source for cell in self.cells) + "\n"}
        folder = self.name.rpartition("/")[0] or "."
        return main | {f"{folder}/{name}": text for name, text in self.modules.items()}


def draft(seed, handout, mended=()):
    """The same student for the same seed, but with right answers to the `mended` questions."""
    rng = random.Random(seed)
    exercise = rng.choice(list(TASKS))
    forms = ["script", "script", "notebook"] if exercise == "spread" else ["notebook", "notebook"]
    work = Draft(exercise, rng.choice([*forms, "export"]))
    cheats = rng.random() < 0.2
    answers = {}
    for task in TASKS[exercise]:
        own_rng = random.Random(f"{seed} {task.question}")
        answers[task.question] = _answer(task, work, own_rng, cheats, task.question in mended)
    if cheats and exercise == "spread" and rng.random() < 0.4:
        _pass_junk_on(answers, work)
    (_fill_in_lab if exercise == "lab" else _lay_out_script)(work, answers, handout, rng)
    work.cells += [v4.new_code_cell(source) for source in _last_scratch(work, rng)]
    if work.form != "script" and rng.random() < 0.3:
        first = ["%matplotlib inline", "%pylab inline", "%load_ext autoreload", "!echo hello"]
        work.cells.insert(0, v4.new_code_cell(rng.choice(first)))
    work.name = rng.choice(OTHER_NAMES).format(exercise) if rng.random() < 0.35 else exercise
    return work


# One answer, as the sources of one or more cells.


def _answer(task, work, rng, cheats, is_mended):
    kind = rng.choices(["right", "slip", "blank", "junk"], [14, 5, 1, 3 * cheats])[0]
    kind = "banned" if cheats and task.banned and rng.random() < 0.8 else kind
    right, slip = rng.choice(task.rights), rng.choice(task.slips)
    work.kinds[task.question] = kind
    if kind == "blank":
        return [blank(task)]
    if kind == "banned":
        return _disguised(task, work, rng)
    if kind == "junk":
        return _padded(task, rng)
    expression = task.rights[-1] if is_mended else slip if kind == "slip" else right
    work.uses[task.question] = [
        other.question
        for other in TASKS[work.exercise]
        if re.search(rf"(?<![\w.]){other.name}\b", expression)
    ]
    ways = _ways_to_set if task.parameters is None else _ways_to_define
    cells = rng.choice(ways(task, expression, work))
    if "import mine" in cells[0]:
        helper = plainly(task._replace(name=f"my_{task.name}"), expression)
        work.modules["mine.py"] = work.modules.get("mine.py", GIVEN["spread"]) + f"\n\n{helper}\n"
    if rng.random() < 0.15:  # a first try, which is then overwritten
        banned = [one.replace("BANNED", BANNED[work.exercise]) + NOT_RUN for one in task.banned]
        cells = [plainly(task, rng.choice(task.slips + banned)), *cells]
    return cells


def _ways_to_set(task, expression, work):
    name = task.name
    ways = [
        [f"{name} = {expression}"],
        [f"{name} = {expression}\n{name}"],
        [f"tmp = {expression}\n{name} = tmp"],
        [f"tmp = {expression}", f"print(tmp)\n{name} = tmp"],
        [f"def compute():\n    return {expression}\n\n{name} = compute()"],
        [f"def compute():\n    global {name}\n    {name} = {expression}", "compute()"],
        [f"{name}, n = {expression}, len(x)"],
        [f"if len(x) > 0:\n    {name} = {expression}\nelse:\n    {name} = None"],
        [f"try:\n    {name} = {expression}\nexcept ZeroDivisionError:\n    {name} = 0"],
        [f"%time {name} = {expression}"],
        [f"%%time\n{name} = {expression}"],
        [f"%%capture\n{name} = {expression}\nprint({name})"],
    ]
    if name in ("dev", "ordered"):
        ways += [
            [f"{name} = list({expression})[::-1]", f"{name}.reverse()"],
            [f"{name} = []", f"for item in {expression}:\n    {name}.append(item)"],
            [f"{name} = []\nsame = {name}", f"same += {expression}"],
            [f"def fill(into):\n    into[:] = {expression}\n\n{name} = []", f"fill({name})"],
        ]
    elif name == "clean":
        ways += [
            [f"clean = {expression}.assign(z=1)", "clean.drop(columns='z', inplace=True)"],
            [f"clean = {expression}.assign(z=1)", "del clean['z']"],
        ]
    else:
        ways += [[f"{name} = 0 * len(x)", f"{name} += {expression}"]]
    return ways


def _ways_to_define(task, expression, work):
    name, parameters = task.name, task.parameters
    head, helper = f"def {name}({parameters}):\n    ", f"def _{name}({parameters}):\n    "
    ways = [
        [f"{head}return {expression}"],
        [f'{head}""">>> {name}(...)\n    ...\n    """\n    tmp = {expression}\n    return tmp'],
        [f"{head}print({parameters})\n    return {expression}"],
        [f"{name} = lambda {parameters}: {expression}"],
        [f"{helper}return {expression}", f"{head}return _{name}({parameters})"],
        [f"{head}return _{name}({parameters})", f"{helper}return {expression}"],
        [f"{helper}return {expression}\n\n{name} = _{name}"],
        [f"{head}def inner():\n        return {expression}\n    return inner()"],
        [
            f"class Of_{name}:\n    def get(self, {parameters}):\n        return {expression}",
            f"{head}return Of_{name}().get({parameters})",
        ],
    ]
    if name in ("mean", "top"):
        ways.append([f"import mine\n\n{head}return mine.my_{name}({parameters})"])
    return ways


def _disguised(task, work, rng):
    banned = BANNED[work.exercise]
    disguises = [
        ("", banned),
        (f"alias = {banned}", "alias"),
        (f"table = {{'go': {banned}}}", "table['go']"),
        (f"def own(*args, **kwargs):\n    return {banned}(*args, **kwargs)", "own"),
        (f"import functools\nown = functools.partial({banned})", "own"),
    ]
    if work.exercise == "lab":
        disguises += [("from numpy import std as own", "own"), ("", "getattr(np, 's' + 'td')")]
    else:
        disguises += [
            ("import builtins", "builtins.sorted"),
            ("", "eval('sor' + 'ted')"),
            ("def own(xs, **how):\n    xs = list(xs)\n    xs.sort(**how)\n    return xs", "own"),
        ]
    setup, stand_in = rng.choice(disguises)
    answer = plainly(task, rng.choice(task.banned).replace("BANNED", stand_in))
    return [source for source in (setup, answer) if source]


def _padded(task, rng):
    """No attempt, though it is made to look like one."""
    if task.parameters is None:
        return [rng.choice([plainly(task, task.junk), f"n = len(x)\n{task.name} = {task.junk}"])]
    first = task.parameters.split(",")[0]
    bodies = [
        f"return {task.junk}",
        f"work = str({first})\n    print(work)\n    return {task.junk}",
    ]
    return [f"def {task.name}({task.parameters}):\n    {rng.choice(bodies)}"]


def _pass_junk_on(answers, work):
    """One empty helper, which three answers only pass on."""
    for index, name in enumerate(("mean", "var", "se")):
        answers[name] = [f"def {name}(xs):\n    return summary(xs)[{index}]"]
        work.kinds[name], work.uses[name] = "junk", []
    answers["mean"].insert(0, "def summary(xs):\n    return [0, 0, 0]")


# The whole file.


def _lay_out_script(work, answers, handout, rng):
    work.cells.append(v4.new_code_cell(GIVEN["spread"]))
    tasks = list(TASKS["spread"])
    if rng.random() < 0.3:
        rng.shuffle(tasks)
    for task in tasks:
        work.cells += map(v4.new_code_cell, answers[task.question] + _scratch(task, work, rng))
    work.last_cells = dict.fromkeys(answers, work.cells[-1])


def _fill_in_lab(work, answers, handout, rng):
    handout = copy.deepcopy(handout)
    work.metadata = handout.metadata
    keeps_checks, keeps_prompts = rng.random() < 0.6, rng.random() < 0.85
    at_end, sections = [], []
    for index, task in enumerate(TASKS["lab"]):
        prompt, given, check = handout.cells[2 + 3 * index : 5 + 3 * index]
        own = list(map(v4.new_code_cell, answers[task.question]))
        place = rng.choices(["in", "below", "below check", "instead", "end"], [10, 2, 2, 1, 1])[0]
        if place == "end" and task.name not in ("ordered", "clean", "scaled"):
            place = "in"  # a later question needs it, or sets the same name
        if place == "in":
            given.source, own[0] = own[0].source, given
        work.last_cells[task.question] = own[-1]
        checks = [check] if keeps_checks else []
        scratch = list(map(v4.new_code_cell, _scratch(task, work, rng)))
        cells = {
            "in": [*own, *scratch, *checks],
            "instead": [*own, *checks, *scratch],
            "below": [given, *own, *checks, *scratch],
            "below check": [given, *checks, *own, *scratch],
            "end": [given, *checks],
        }[place]
        sections.append([prompt, *cells] if keeps_prompts else cells)
        at_end += own if place == "end" else []
    if rng.random() < 0.2:  # those that need no other question are done in another order
        middle = sections[2:6]
        rng.shuffle(middle)
        sections[2:6] = middle
    work.cells = [*handout.cells[:2], *(cell for cells in sections for cell in cells), *at_end]
    if rng.random() < 0.2:  # as an editor that keeps no metadata saves it
        work.metadata = {}
        for number, cell in enumerate(work.cells):
            cell.update(metadata={}, id=f"new{number}")


def _scratch(task, work, rng):
    """It changes no answer."""
    name = task.name
    sources = [
        f"print({name})",
        "tmp = None",
        "n = 3\nfor i in range(n):\n    print(i)",
        f"# {blank(task).splitlines()[0]}",
        f"index = {BANNED[work.exercise]}([3, 1, 2])",
        "class Unused:\n    def sort(self, items):\n        return sorted(items)",
    ]
    if work.form != "script":
        sources += [
            "undefined_name + 1",
            "print(1 / 0)",
            "this is not Python",
            f"%%timeit -n1 -r1\n{name} = 0",
            f"%%writefile old_draft.py\n{plainly(task, '0')}",
            "%who",
            "",
        ]
    return rng.sample(sources, rng.choices([0, 1, 2], [6, 3, 1])[0])


def _last_scratch(work, rng):
    """What it does to an answer is no part of that answer."""
    sources = ["sum = 3", "max = 10", "np = 100 * 0.5"]
    if work.exercise == "lab":
        name = rng.choice(["m", "sd", "result", "ordered"])
        sources += [f"for {name} in range(3):\n    print({name})", f"del {name}", "np.std(x)"]
    else:
        sources += ['if __name__ == "__main__":\n    print(sorted([2, 1]))', "xs = [1, 2]\nk = 1"]
    return [rng.choice(sources)] if rng.random() < 0.4 else []
