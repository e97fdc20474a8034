"""What is shown of the public checks does not depend on the hidden ones."""

from support import shared_launcher, submission, tiny_course, write

from grader.course.course import load_course
from grader.engine import FINAL, Judge
from grader.reports.withholding import while_open

HIDDEN = "def test_f(student):\n    assert student.f(3) == 6"
PUBLIC = "def test_g(student):\n    assert student.g(3) == 7"
G = "def g(x):\n    return f(x) + 1\n"


def test_a_public_check_does_not_tell_that_another_answer_is_wrong(tmp_path):
    root = tiny_course(tmp_path, HIDDEN, f"def f(x):\n    return 2 * x\n{G}", PUBLIC)
    write(root, {"exercises/one/double.py": '"""Double"""\ndef f(x): ...\ndef g(x): ...\n'})
    course = load_course(root)
    judge = Judge(course, course.exercises, shared_launcher())

    def graded(factor, g):
        work = submission({"double.py": f"def f(x):\n    return {factor} * x\n{g}"})
        return judge.grade(work, FINAL).exercises[0]

    def shown(exercise):
        public = while_open(exercise, "public")
        return public.checks, public.clues, public.mistakes

    probe = "def g(x):\n    return f(x) * 0\n"
    assert shown(graded(2, probe)) == shown(graded(3, probe))
    slipped = graded(3, G)
    assert slipped.checks[0].follows == ("f",)
    [check] = while_open(slipped, "public").checks
    assert (check.status, check.follows) == ("failed", ())
