"""Lessons, statements and worked solutions as typeset pages that link to each other."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course.course import Course
from grader.course.exercise import Exercise, read_source
from grader.reports.rendering import render
from grader.resources import FONT

_LINK = re.compile(r"\[([^\[\]]+)\]\(([\w./-]+\.(?:py|ipynb|md))\)")


class Link(NamedTuple):
    address: str
    title: str


class Section(NamedTuple):
    anchor: str
    title: str
    text: str


def readings(course: Course, exercises: Sequence[Exercise]) -> dict[str, bytes]:
    """By file name. A link to an exercise that is not among these becomes plain text."""
    lessons = {
        one.chapter: sections(read_source(one.lesson)) for one in exercises if one.lesson.exists()
    }
    order: dict[str, Link] = {}
    for one in exercises:
        if one.chapter in lessons:
            order[one.chapter] = Link(f"{one.chapter}.html", lessons[one.chapter][0].title)
        order[one.name] = Link(f"{one.name}.html", one.title)
    pages = {"index.html": _index(course, exercises, order)}
    for name, own in lessons.items():
        pages[f"{name}.html"] = _page(course, name, own, order, has_contents=True)
    for one in exercises:
        back = [
            Link(f"{one.chapter}.html#{section.anchor}", section.title)
            for section in lessons.get(one.chapter, ())
            if f"]({one.stub.name})" in section.text
        ]
        whole = [Section("", one.title, course.reading(one.name))]
        pages[f"{one.name}.html"] = _page(course, one.name, whole, order, lesson=back[:3])
    return pages | {FONT.name: FONT.read_bytes()}


def worked_solutions(course: Course, exercises: Sequence[Exercise]) -> dict[str, bytes]:
    order = {one.name: Link(f"{one.name}.html", one.title) for one in exercises}
    pages = {
        f"{one.name}.html": _page(
            course, one.name, [Section("", one.title, one.worked_solution)], order
        )
        for one in exercises
    }
    return pages | {"index.html": _index(course, exercises, order), FONT.name: FONT.read_bytes()}


def sections(lesson: str) -> list[Section]:
    """Split at each `##` heading that is not in a block of code."""
    texts, is_code = [""], False
    for line in lesson.splitlines(keepends=True):
        is_code ^= line.startswith("```")
        if line.startswith("## ") and not is_code:
            texts.append("")
        texts[-1] += line
    titles = [text.strip().partition("\n")[0].strip("# ") for text in texts]
    anchors = ["-".join(re.findall(r"\w+", title.lower())) for title in titles]
    return list(map(Section, anchors, titles, texts))


def _index(course: Course, exercises: Sequence[Exercise], order: dict[str, Link]) -> bytes:
    return render("contents.html", course=course, exercises=exercises, order=order).encode()


def _page(
    course: Course,
    name: str,
    parts: Sequence[Section],
    order: dict[str, Link],
    *,
    has_contents: bool = False,
    lesson: Sequence[Link] = (),
) -> bytes:
    def to_page(found: re.Match[str]) -> str:
        path = PurePosixPath(found[2])
        chapter = path.parent.name or course.select([name])[0].chapter
        target = order.get(chapter if path.name == "lesson.md" else path.stem)
        return f"[{found[1]}]({target.address})" if target else found[1]

    links = [None, *order.values(), None]
    place = links.index(order[name])
    return render(
        "statement.html",
        course=course,
        sections=[part._replace(text=_LINK.sub(to_page, part.text)) for part in parts],
        has_contents=has_contents,
        lesson=lesson,
        before=links[place - 1],
        after=links[place + 1],
    ).encode()
