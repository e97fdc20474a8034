"""A known mistake is run once, and only if someone's answer could have it."""

import json

from support import copy_course, grader, mistaken, right, write

from grader.batch.trace_folder import FOLDER


def named(out, who):
    [exercise] = json.loads((out / f"results/{who}.json").read_text())["exercises"]
    return [mistake["id"] for mistake in exercise["mistakes"]]


def test_traces_are_found_when_needed_and_kept_until_the_course_changes(tmp_path):
    course, out = copy_course(tmp_path / "course", ["threshold"]), tmp_path / "out"
    every = sorted(course.glob("solutions/*/threshold/mistakes/*.py"))

    def grade(who, source):
        write(tmp_path / "in", {f"{who}/threshold.py": source})
        grader("grade", tmp_path / "in", "--out", out, "--course", course)
        return {path: path.stat().st_mtime_ns for path in out.glob(f"{FOLDER}/*/*.msgpack")}

    assert grade("ada", right()) == {}
    mistake = every[0].stem
    kept = grade("bo", mistaken(mistake))
    assert 0 < len(kept) < len(every)
    assert grade("cy", mistaken(mistake)) == kept
    assert named(out, "bo") == named(out, "cy") == [mistake]

    for path in kept:
        path.write_bytes(path.read_bytes()[:-3])
    grade("di", mistaken(mistake))
    assert named(out, "di") == [mistake]

    every[0].unlink()
    assert grade("di", mistaken(mistake)).keys().isdisjoint(kept)
    assert named(out, "di") == []
