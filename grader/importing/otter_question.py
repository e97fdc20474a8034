"""One question of an otter master: its settings, its tests, its mistakes and its points."""

import ast
import re
import textwrap
from collections.abc import Collection
from typing import Any

from grader.errors import nearest
from grader.importing import otter_code
from grader.importing.master import Cell, Manual, Master, Mistake, Test, is_points, question_name
from grader.importing.otter_markers import Marker

# In each, otter's settings and then ours.
_OF_A_QUESTION = "name manual points check_cell export all_or_nothing  title rubric"
_OF_A_TEST = "hidden points success_message failure_message  name title practice helpers"
_OF_A_MISTAKE = "name message"


class Question:
    """A method that is given something broken raises ValueError."""

    def __init__(self, master: Master, number: int, settings: str, config: dict[str, Any]) -> None:
        """`config` has the assignment's settings."""
        self.master, self.number, self.config = master, number, config
        self.settings = otter_code.settings(settings)
        self._require_known(number, self.settings, _OF_A_QUESTION.split())
        if item := otter_code.repeated_rubric_item(settings):
            raise ValueError(f"its rubric has `{item}` twice. Reword one.")
        name = self.settings.get("name")
        self.name = "" if name is None else question_name(name)
        self._stated_points: list[Any] = []  # by each of its tests
        self._has_prompt = False

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.master.cells if cell.question == self.name]

    def begin(self, number: int, marker: Marker) -> None:
        self._has_prompt |= marker.block == "PROMPT"
        if marker.block == "MISTAKE":
            about = otter_code.settings(marker.settings)
            self._require_known(number, about, _OF_A_MISTAKE.split())
            name, taken = str(about.get("name", "")), [one.name for one in self.master.mistakes]
            if not re.fullmatch(r"[A-Za-z]\w{0,60}", name, re.ASCII) or name in taken:
                raise ValueError("a mistake needs a name of its own, such as `name: divided_by_n`.")
            self.master.mistakes.append(Mistake(number, name, str(about.get("message", "")), ""))
        elif "hidden" in marker.settings.lower():
            raise ValueError("nothing can be hidden from here. Begin each test with `# HIDDEN`.")
        elif marker.settings.strip():
            self.master.note(number, f"The text below `# BEGIN {marker.block}` is dropped.")

    def wants_prompt(self) -> bool:
        """Whether a written solution is to leave a place for the answer. Only the first does."""
        is_first, self._has_prompt = not self._has_prompt, True
        return is_first and bool(self.settings.get("manual"))

    def add_to_mistake(self, cell: dict[str, Any]) -> None:
        """Markdown is its message. Its code may be in a raw cell, which Jupyter does not run."""
        mistake = self.master.mistakes.pop()
        if cell["cell_type"] == "markdown":
            mistake = mistake._replace(message=f"{mistake.message}\n{cell['source']}".strip())
        else:
            source = textwrap.dedent(cell["source"]).strip()
            try:
                ast.parse(source)
            except SyntaxError as error:
                raise ValueError(f"Python cannot read this ({error.msg}). Mend it.") from None
            mistake = mistake._replace(source=f"{mistake.source}\n{source}".strip())
        self.master.mistakes.append(mistake)

    def add_test(self, number: int, cell: dict[str, Any]) -> None:
        if not cell["source"].strip():
            return
        if cell["cell_type"] != "code":
            self.master.note(number, "It is dropped: it is among the tests, and is no code.")
            return
        about, source = otter_code.split_test(cell["source"].lstrip("\n"))
        self._require_known(number, about, _OF_A_TEST.split())
        whole, source = source, otter_code.without_ignored(source)
        if about.get("helpers"):
            self.master.helpers.append(Test(number, self.name, "", source, hidden=True))
            return
        shows: str | None = otter_code.saved_output(cell, source)
        is_uncalled = otter_code.is_uncalled(source)
        if is_uncalled and not (self._raises or otter_code.is_uncalled(whole)):
            source, shows = otter_code.with_ignored_calls(source, whole), None
        elif is_uncalled or self._raises:
            source, shows = otter_code.with_its_call(source), None
        if shows is not None:
            self._remark_on_conditions(number, source, shows)
        if otter_code.is_hidden_by_a_word(cell["source"].lstrip("\n")):
            self.master.note(number, "It is hidden, since its first line has that word.")
        if not about.get("hidden") and re.search(r"(?m)# SEED *$", source):
            self.master.fault(number, "Students see this public test, and so its `# SEED` line.")
        if about.get("success_message"):
            self.master.note(number, "Its `success_message` is not shown.")
        if about.get("failure_message") and about.get("hidden"):
            self.master.note(number, "Its `failure_message` is not shown, since it is hidden.")
        self._stated_points.append(about.get("points"))
        test = Test(
            number,
            self.name,
            str(about.get("name") or f"{self.name}_{len(self._stated_points)}"),
            source,
            hidden=bool(about.get("hidden")),
            shows=shows,
            advice=str(about.get("failure_message") or ""),
            title=str(about.get("title") or ""),
            practice=bool(about.get("practice")),
        )
        if any(other.name == test.name for other in self.master.tests):
            raise ValueError(f"another test is called {test.name}. Give this one another `name`.")
        self.master.tests.append(test)

    def _remark_on_conditions(self, number: int, source: str, shows: str) -> None:
        if idle := otter_code.idle_condition(source, (one.source for one in self.master.helpers)):
            self.master.fault(number, f"Nothing looks at `{idle}`. Write `assert` before it.")
        if shows.strip() in ("False", "np.False_") and otter_code.tests_for_equality(source):
            text = "It showed `False` when it was saved, so only a different answer passes."
            self.master.fault(number, f"{text} Mend the solution and run it again, or use `not`.")

    def end(self) -> None:
        try:
            worth = self._give_points()
        except ValueError as error:
            raise self.master.error(self.number, str(error)) from None
        for mistake in self.master.mistakes:
            if not (mistake.message and mistake.source):
                text = "a mistake needs a `message`, and a cell with its code. Add what it lacks."
                raise self.master.error(mistake.number, text)
        if self.settings.get("all_or_nothing"):
            self.master.all_or_nothing.add(self.name)
        if self.settings.get("check_cell") is False:
            self.master.unchecked.add(self.name)
        prose = [cell for cell in self.cells if cell.protection and not cell.is_code]
        if self.config.get("show_question_points") and prose:
            prose[-1].stub = prose[-1].solved = f"{prose[-1].stub}\n\n_Points:_ {worth}"

    @property
    def _raises(self) -> bool:
        """Whether its tests are functions, and not doctests."""
        tests = self.config.get("tests")
        return isinstance(tests, dict) and tests.get("ok_format") is False

    def _give_points(self) -> float:
        """Returns what otter says that the question is worth."""
        total, rubric = self.settings.get("points"), self._rubric()
        tests = [test for test in self.master.tests if test.question == self.name]
        points = shares(total, self._stated_points)
        for test, share in zip(tests, points, strict=True):
            test.points = share
        left = round(total - sum(points), 6) if is_points(total) else 0
        if self.settings.get("manual") and left:
            title = str(self.settings.get("title") or "")
            self.master.manual.append(Manual(self.number, self.name, left, title, rubric))
        elif rubric:
            raise ValueError("a rubric needs `manual: true`, and `points` that no test gives.")
        elif self.settings.get("manual"):
            text = f"{self.name} is manual, but has no points left for a person to give."
            self.master.note(self.number, f"{text} Add to its `points` if it should.")
        elif left:
            text = f"No test gives {left:g} of the points of {self.name}, here or in otter."
            self.master.note(self.number, f"{text} Add a test, or `manual: true`.")
        elif not tests and total is None:
            text = f"{self.name} has no tests and no points, so nobody marks it."
            self.master.note(self.number, f"{text} Add a test, or `manual: true` and `points`.")
        if self.settings.get("manual") or not tests:
            return total if is_points(total) else int(not self.settings.get("manual"))
        worth = round(sum(points), 5)
        return int(worth) if worth % 1 == 0 else worth

    def _rubric(self) -> dict[str, float]:
        rubric = self.settings.get("rubric") or {}
        if not isinstance(rubric, dict) or not all(
            type(points) in (int, float) and is_points(abs(points)) for points in rubric.values()
        ):
            raise ValueError("write its `rubric` as indented lines such as `What earns it: 2`.")
        return {str(text): points for text, points in rubric.items()}

    def _require_known(self, number: int, settings: dict[str, Any], known: Collection[str]) -> None:
        for key in (str(key) for key in settings if key not in known):
            advice = nearest(key, list(known))
            self.master.fault(number, f"The setting `{key}` is unknown, and is ignored.{advice}")


def shares(total: Any, stated: list[Any]) -> list[float]:
    """Each test's points, from the question's and from those that tests state for themselves."""
    if isinstance(total, dict) and is_points(total.get("each")):
        total = total["each"] * len(stated)
    if isinstance(total, list):
        if len(total) != len(stated):
            raise ValueError(
                f"`points` lists {len(total)} numbers for {len(stated)} tests. Make them agree."
            )
        total, stated = None, total
    if not all(one is None or is_points(one) for one in (total, *stated)):
        raise ValueError("`points` must be a number, 0 or more. Mend it.")
    taken = sum(one or 0 for one in stated)
    if total is None:
        total = taken or 1
    if taken > total + 1e-9:
        raise ValueError(f"its tests have {taken:g} points, but it has {total:g}. Mend either.")
    left = max(total - taken, 0)
    return [left / stated.count(None) if one is None else one for one in stated]
