"""Three markers type quickly on one question, over a slow line, and the desk is restarted."""

import os
import random
import re

import pytest
from marking import QUESTION, Marking, essay
from support import grader, write

from grader.gradebook import database
from grader.gradebook.records import Marking as ByRubric

pytestmark = pytest.mark.slow

STUDENTS, STEPS = 18, 150
SEEDS = range(*map(int, os.environ.get("STATGRADE_SEEDS", "0:1").split(":")))

# Each request and each reply waits, for up to 500 ms together.
SLOW_LINE = """(() => {
    let state = %d;
    const wait = () => new Promise((done) => setTimeout(done, (state = (state * 48271) %% 2147483647) %% 251));
    const own = fetch;
    window.fetch = async (...request) => { await wait(); const reply = await own(...request); await wait(); return reply; };
})()"""
# For each comment: the answer on the screen at its first key, or else the next to appear.
WITNESS = """(() => {
    const shown = () => /ANSWER\\d+/.exec(document.querySelector("#pieces")?.textContent)?.[0];
    window.begun = {};
    addEventListener("keydown", () => window.word && !(word in begun) && (begun[word] = shown() ?? null), true);
    new MutationObserver(() => Object.keys(begun).forEach((word) => (begun[word] ??= shown() ?? null)))
        .observe(document, { childList: true, subtree: true });
})()"""


class Marker:
    def __init__(self, page, name, chance):
        self.page, self.name, self.chance = page, name, chance
        self.begun = {}
        self.steps = self.work()
        page.add_init_script(f"sessionStorage.setItem('marker', '{name}')")
        page.add_init_script(SLOW_LINE % chance.randrange(1, 2**31 - 1))
        page.add_init_script(WITNESS)

    def work(self):
        """Pauses wherever a colleague may get in between. `None` marks the end of a comment."""
        page, chance = self.page, self.chance
        for number in range(STEPS):
            word = f"{self.name}{number}f0u"  # each letter of its end is a shortcut
            if chance.random() < 0.5:
                page.wait_for_selector("body[aria-busy=false]")
            page.keyboard.press(chance.choice("12f0"))
            page.keyboard.press("c")
            page.evaluate("word => { window.word = word }", word)
            page.keyboard.type(f" {word[:4]}")
            yield word
            page.keyboard.type(word[4:], delay=chance.choice([0, 40]))
            page.keyboard.press("Enter")
            page.wait_for_selector("#pieces:not(:has-text('Fetching'))")
            self.begun[word] = page.evaluate("word => begun[word]", word)
            yield None
            page.keyboard.press(
                chance.choice(["Enter", "Enter", "Enter", "ArrowLeft", "ArrowRight"])
            )

    def finish_comment(self):
        while next(self.steps) is not None:
            pass


@pytest.mark.parametrize("seed", SEEDS)
def test_every_comment_is_on_its_answer_or_shown_as_unsaved(tmp_path, new_tab, seed):
    chance, marking = random.Random(seed), Marking(tmp_path)
    marking.out = tmp_path / "class"
    write(tmp_path, {f"in/s{n:02}/essay.py": essay(f"ANSWER{n}") for n in range(STUDENTS)})
    grader("grade", tmp_path / "in", "--out", marking.out, "--course", marking.course, "-j1")
    markers = [Marker(new_tab(apart=True), name, chance) for name in ("Tess", "Sam", "Kim")]

    def take_turns(count):
        for _ in range(count):
            next(chance.choice(markers).steps)

    def open_desk(address):
        for marker in markers:
            marker.page.goto(address)
            marker.page.wait_for_selector("body[aria-busy]")

    with marking.served() as desk:
        open_desk(desk.address + QUESTION)
        take_turns(30)
    take_turns(6)
    with marking.served(desk.port) as desk:
        for marker in markers:
            marker.finish_comment()
        open_desk(desk.address + QUESTION)
        take_turns(40)
        for marker in markers:
            marker.finish_comment()
            marker.page.wait_for_selector("body[aria-busy=false] #saved:not(:has-text('yet'))")

    saved, lost = {}, set()
    with database.opened(marking.out / "gradebook.sqlite") as book:
        for number, person in enumerate(book.people()):
            made = [one for one in book.decisions(person) if isinstance(one.ruling, ByRubric)]
            words = [set(re.findall(r"\w+f0u", one.comment)) for one in made] or [set()]
            saved |= dict.fromkeys(words[-1], f"ANSWER{number}")
            lost |= set().union(*words) - words[-1]
    assert not lost
    for marker in markers:
        unsaved = marker.page.inner_text("#unsaved")
        for word, answer in marker.begun.items():
            assert saved[word] == answer if word in saved else word in unsaved, word
    begun = sum(len(marker.begun) for marker in markers)
    print(f"{len(saved)} of {begun} comments are saved, and the rest shown as unsaved")
    assert len(saved) > begun / 3
