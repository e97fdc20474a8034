"""Each student has numbers of their own, and is marked on those."""

import json
import re

import numpy as np
import pytest
from downloads import Member, canvas_download, canvas_gradebook, notebook, write_folder
from support import gradebook, grader, totals, write

from grader.worker.loader import _as_they_hold_it

pytestmark = pytest.mark.slow

SOLUTION, STUB = "solutions/01_basics/exam", "exercises/01_basics/exam.py"


class Exam:
    def __init__(self, root):
        self.root, self.course, self.out = root, root / "course", root / "out"
        grader("new", "course", self.course)
        self.run("new", "exercise", "exam", "--variants")
        self.edit("exercises/course.toml", "variants = 20", "variants = 4")
        write(self.course, {"solutions/seed.txt": "seed"})

    def run(self, *args, code=0):
        return " ".join(grader(*args, "--course", self.course, code=code).output.split())

    def edit(self, name, old, new):
        text = (self.course / name).read_text("utf-8")
        assert old in text
        (self.course / name).write_text(text.replace(old, new), "utf-8")

    def release(self, roster="id\nada\nbo\ncy\ndi", code=0):
        write(self.root, {"roster.csv": roster})
        return self.run(
            "release",
            "--out",
            self.root / "handouts",
            "--roster",
            self.root / "roster.csv",
            code=code,
        )

    def solved(self, who):
        """Their own handout, with the answers typed in."""
        text = (self.root / "handouts" / who / STUB).read_text("utf-8")
        n, mean, sd = map(float, re.findall(r"(?m)^\w+ = (\d[\d.]*)$", text))
        text = text.replace("standard_error = ...", f"standard_error = {sd / n**0.5:.5g}")
        return text.replace("t = ...", f"t = {(mean - 5) / sd * n**0.5:.5g}")

    def grade(self, files, code=0):
        return self.run(
            "grade", write_folder(self.root / "in", files), "--out", self.out, "-j1", code=code
        )

    def variant(self, who):
        return json.loads((self.out / f"results/{who}.json").read_text())["exercises"][0]["variant"]

    def two_who_differ(self):
        return "ada", next(
            who for who in ("bo", "cy", "di") if self.solved(who) != self.solved("ada")
        )


@pytest.fixture
def exam(tmp_path):
    return Exam(tmp_path)


def test_a_friends_file_earns_only_what_it_does_on_ones_own_numbers(exam):
    exam.release()
    source, copier = exam.two_who_differ()
    renamed = exam.solved(source) + "\n# all my own\n"
    exam.grade({f"{source}/exam.py": exam.solved(source), f"{copier}/exam.py": renamed})
    assert totals(exam.out) == {source: 10, copier: 0}
    values = exam.variant(source)["values"]
    statement = (exam.root / "handouts" / source / "statements/exam.html").read_text("utf-8")
    assert f"{values['n']} parcels has a mean weight of {values['mean']} kg" in statement
    [pair] = json.loads(grader("similar", exam.out, "--format", "json").stdout)["pairs"]
    assert (
        sorted(pair["students"]) == sorted([source, copier]) and "of variant" in pair["reasons"][0]
    )
    write(exam.root, {f"handouts/{source}/{STUB}": exam.solved(source)})
    grader("check", "--course", exam.root / "handouts" / source)


def test_typed_numbers_are_put_back_and_worked_out_ones_are_the_students_own(exam):
    exam.release()
    general = "standard_error = sd / n**0.5\nt = (mean - 5) / standard_error\n"
    reused = "sd = sd / n**0.5\nstandard_error = sd\nt = (mean - 5) / sd\n"
    exam.grade({"ada/exam.py": "n, mean, sd = 1, 5, 1\n" + general, "bo/exam.py": reused})
    assert totals(exam.out) == {"ada": 10, "bo": 10}


def test_a_line_that_keeps_their_own_value_is_run_as_it_stands(exam):
    exam.release()
    stub = (exam.root / "handouts/ada" / STUB).read_text("utf-8")
    in_grams = re.sub(r"(?m)^sd = .*", r"\g<0> * 1000", stub)
    answers = "standard_error = sd / 1000 / n**0.5\nt = (mean - 5) / standard_error\n"
    exam.grade({"ada/exam.py": in_grams + answers})
    assert totals(exam.out)["ada"] == 10


def test_pasting_the_data_of_one_variant_makes_no_pair(exam):
    exam.edit(
        f"{SOLUTION}/variant.py", "return {", "return {'x': rng.random(20).round(3).tolist()} | {"
    )
    exam.release("id\n" + "\n".join(f"s{n}" for n in range(12)))
    work = {}
    for n in range(12):
        stub = (exam.root / f"handouts/s{n}" / STUB).read_text("utf-8")
        data = re.search(r"(?m)^x = (.*)", stub)[1]
        own = f"import numpy as np\nv{n} = np.array({data})\nstandard_error = v{n}.std()\n"
        work[f"s{n}/exam.py"] = stub + own
    exam.grade(work)
    found = json.loads(grader("similar", exam.out, "--format", "json").stdout)["pairs"]
    assert not [pair for pair in found if "share code" in " ".join(pair["reasons"])]


def test_a_name_that_is_used_again_is_the_students_own(exam):
    exam.release()
    again = "n, mean, sd = 1, 5, 1\nstandard_error = sd / n**0.5\nobserved = mean\nmean = 5\n"
    exam.grade({"ada/exam.py": again + "t = (observed - mean) / standard_error\n"})
    assert totals(exam.out) == {"ada": 10}


def test_a_platforms_names_are_joined_to_the_roster_and_a_stranger_is_reviewed(exam):
    people = [Member(n, "Ada", f"Example{n}") for n in (1, 2, 3)]
    exam.release(canvas_gradebook(people[:2]))
    folders = sorted(path.name for path in (exam.root / "handouts").iterdir())
    work = [
        Member(one.number, "Ada", one.family, {"exam.py": exam.solved(who)})
        for one, who in zip(people, [*folders, folders[0]], strict=True)
    ]
    exam.grade(canvas_download(work))
    assert [(row["total"], row["status"]) for row in gradebook(exam.out).values()] == [
        ("10", "graded"),
        ("10", "graded"),
        ("0", "review"),
    ]


def test_without_the_record_of_handouts_other_numbers_are_reviewed(exam):
    exam.release()
    source, other = exam.two_who_differ()
    (exam.course / SOLUTION / "dealt.json").unlink()
    exam.grade({f"{who}/exam.py": exam.solved(source) for who in (source, other)})
    assert [gradebook(exam.out)[who]["status"] for who in (source, other)] == ["graded", "review"]


def test_a_team_has_one_variant_and_a_larger_pool_moves_nobody(exam):
    roster = "id,team\n" + "".join(f"s{n},{'a' if n < 5 else ''}\n" for n in range(10))
    exam.release(roster)
    before = [exam.solved(f"s{n}") for n in range(10)]
    assert len(set(before[:5])) == 1 < len(set(before))
    exam.edit("exercises/course.toml", "variants = 4", "variants = 9")
    exam.release(roster + "s10,a")
    assert [exam.solved(f"s{n}") for n in range(11)] == [*before, before[0]]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (f"{SOLUTION}/variant.py", "60", "90"),
        ("solutions/seed.txt", "seed", "other"),
        ("exercises/course.toml", "variants = 4", ""),
    ],
)
def test_an_edit_that_changes_what_was_dealt_is_refused(exam, file, old, new):
    files = {f"s{n}/exam.py": "t = 1\n" for n in range(4)}
    exam.grade(files)
    exam.edit(file, old, new)
    assert "has been dealt" in exam.grade(files, code=2)


def test_verify_proves_each_variant_and_rejects_two_with_the_same_answers(exam):
    assert "4 variants" in exam.run("verify", "--seeds", 2)
    draw = "def draw(rng):\n    return {'n': 16, 'mean': 6, 'sd': 2 + rng.random() / 1e4}\n"
    write(exam.course, {f"{SOLUTION}/variant.py": draw})
    assert "Variants 1 and 2 share their answers" in exam.run("verify", "--seeds", 2, code=1)


def test_a_notebook_has_its_own_data_and_its_written_answers_are_marked_apart(tmp_path):
    cells = ("md:# Lab\nYou have {{ size }} rows.", "import numpy as np")
    files = {
        "exercises/course.toml": "[exercises.lab]\nvariants = 2",
        "exercises/one/lab.ipynb": notebook(*cells, "total = ...", "why = ..."),
        "solutions/seed.txt": "seed",
        "solutions/one/lab/variant.py": "def draw(rng):\n    x = rng.integers(9, 99, 5)\n    return {'size': 5, 'w': x[:2], 'x.txt': ' '.join(map(str, x))}",
        "solutions/one/lab/reference.ipynb": notebook(
            *cells, "total = np.loadtxt('x.txt').sum() + w.sum()", "why = f'It is {total}'"
        ),
        "solutions/one/lab/test_lab_hidden.py": "import pytest\ndef test_total(student, reference, variant):\n    assert student.total == reference.total > variant.w.sum()\n"
        "@pytest.mark.manual\n@pytest.mark.question('why')\ndef test_why():\n    pass",
    }
    course, ids = write(tmp_path / "course", files), [f"s{n}" for n in range(6)]
    write(tmp_path, {"roster.csv": "\n".join(["id", *ids])})
    grader(
        "release", "--out", tmp_path / "h", "--roster", tmp_path / "roster.csv", "--course", course
    )
    work = {}
    for who in ids:
        handout = tmp_path / "h" / who / "exercises/one"
        text = (handout / "lab.ipynb").read_text("utf-8")
        assert "You have 5 rows" in text
        total = sum(map(int, (handout / "x.txt").read_text().split()))
        work[f"{who}/lab.ipynb"] = text.replace(
            "total = ...", f"total = {total} + w.sum()"
        ).replace("why = ...", "why = 'So.'")
    grader(
        "grade", write_folder(tmp_path / "in", work), "--out", tmp_path / "out", "--course", course
    )
    assert set(totals(tmp_path / "out").values()) == {1}
    results = [
        json.loads(path.read_text())["exercises"][0]
        for path in (tmp_path / "out/results").iterdir()
    ]
    assert (
        len(
            {
                check["exhibit"]["digest"]
                for one in results
                for check in one["checks"]
                if check["manual"]
            }
        )
        == 2
    )


def test_a_team_whose_members_have_different_variants_is_refused(exam):
    exam.release()
    pair = exam.two_who_differ()
    write(exam.root, {"teams.csv": "id,team\n" + "".join(f"{who},a\n" for who in pair)})
    release = ("release", "--roster", exam.root / "teams.csv", "--out", exam.root / "handouts")
    assert "different variants" in exam.run(*release, code=2)


def test_a_common_slip_is_no_evidence_where_variants_split_the_class(exam):
    names = [f"s{n}" for n in range(12)]
    exam.release("id\n" + "\n".join(names))
    slip = "standard_error = sd / (n - 1) ** 0.5\nt = (mean - 5) / standard_error\n"
    exam.grade({f"{who}/exam.py": slip for who in names[:7]})
    assert json.loads(grader("similar", exam.out, "--format", "json").stdout)["pairs"] == []


def test_a_variants_own_sentences_are_no_evidence(exam):
    story = "A courier weighed some parcels in the rain on a {} morning, and wrote each weight down with care before the van left the yard for the coast"
    draw = "\n_draw = draw\ndef draw(rng):\n    values = _draw(rng)\n"
    draw += f"    return values | {{'story': ' '.join(rng.permutation({story!r}.split() * 2))}}\n"
    write(
        exam.course,
        {f"{SOLUTION}/variant.py": (exam.course / SOLUTION / "variant.py").read_text() + draw},
    )
    exam.edit(STUB, "{{ n }} parcels", "{{ story }} {{ n }} parcels")
    names = [f"s{n}" for n in range(6)]
    exam.release("id\n" + "\n".join(names))
    exam.grade({f"{who}/exam.py": exam.solved(who) for who in names})
    assert json.loads(grader("similar", exam.out, "--format", "json").stdout)["pairs"] == []


def test_a_roster_that_cannot_be_joined_to_the_last_deals_nothing_anew(exam):
    exam.release()
    assert "no column in common" in exam.release("email\na@example.edu\nb@example.edu", code=2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_platforms_group_with_different_variants_is_reviewed(exam, order):
    exam.release()
    write(exam.root, {"work/exam.py": exam.solved("ada")})
    members = [f"--student={who}" for who in exam.two_who_differ()[::order]]
    said = exam.run("check", exam.root / "work", "--format", "json", *members, code=1)
    assert '"provisional": true' in said


def test_verify_rejects_a_line_that_overwrites_what_was_drawn(exam):
    exam.edit(f"{SOLUTION}/reference.py", "n = 25", "n, other = 25, 5")
    assert "overwrites the drawn `n`" in exam.run("verify", code=1)


def test_only_the_first_line_for_a_value_is_held_to_it(exam):
    exam.release()
    answers = "standard_error = sd / n**0.5\nn = 5\nt = (mean - n) / standard_error\n"
    exam.grade({"ada/exam.py": "n = float(n)\n" + answers})
    assert totals(exam.out)["ada"] == 10


def test_typing_ones_own_numbers_into_the_formulas_makes_no_pair(exam):
    exam.edit("exercises/course.toml", "variants = 4", "variants = 10")
    students = [f"s{number}" for number in range(20)]
    exam.release("\n".join(["id", *students]))
    files = {}
    for who in students:
        text = (exam.root / "handouts" / who / STUB).read_text("utf-8")
        n, mean, sd = re.findall(r"(?m)^\w+ = (\d[\d.]*)$", text)
        error = f"{sd} / np.sqrt({n})"
        files[f"{who}/exam.py"] = (
            f"import numpy as np\nstandard_error = {error}\nt = ({mean} - 5) / ({error})\n"
        )
    exam.grade(files)
    assert json.loads(grader("similar", exam.out, "--format", "json").stdout)["pairs"] == []


def test_a_corrected_record_of_handouts_stops_an_export(exam):
    exam.release()
    exam.grade({"ada/exam.py": exam.solved("ada")})
    [path] = exam.course.rglob("dealt.json")
    record = json.loads(path.read_text())
    record["holders"][0]["variant"] = record["holders"][0]["variant"] % 4 + 1
    path.write_text(json.dumps(record))
    said = grader("export", exam.out, "--feedback", exam.root / "reports.zip", code=2).output
    assert "dealt.json of exam has changed" in said


def test_ones_own_array_may_be_typed_as_a_sorted_list():
    dealt = np.array([3.0, 1.0])
    assert _as_they_hold_it(dealt, [1.0, 3.0]) == [1.0, 3.0]
    assert type(_as_they_hold_it(14, 14.0)) is float
    assert _as_they_hold_it(dealt, [1.0, 2.0]) == [3.0, 1.0]
