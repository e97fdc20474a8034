import pytest
from msgspec.structs import replace
from support import right_but

from grader.reports import charts
from grader.reports.classroom import Summary
from grader.reports.maths import mathml, untrusted_markdown
from grader.result import Figure, Series, Student, with_checks


def summary_of(*results):
    summary = Summary()
    for number, result in enumerate(results):
        summary.add(replace(result, student=Student(f"s{number}")))
    return summary


def test_equal_wrong_answers_are_listed_though_one_name_ends_in_another(mark):
    both = """
    def risk(sensitivity, specificity, prevalence):
        return sensitivity**3
    def reweighted_risk(y, predicted, source, target):
        return len(y) ** 0.3
    """
    result = mark(right_but(both, "prevalence"), "prevalence")
    assert {key[1] for key in summary_of(result, result).examples} == {"risk", "reweighted_risk"}


def test_reviews_are_counted_apart_from_failures(mark):
    result = mark(right_but(""))
    [done] = result.exercises
    open = with_checks(done, [replace(one, status="review", score=0) for one in done.checks])
    summary = summary_of(result, replace(result, exercises=(open,)))
    assert set(summary.pass_rates("threshold").values()) == {(1, 1, 1)}
    assert "(1 in review)" in summary.page([])


def test_labels_that_would_overlap_are_thinned_out():
    names = tuple(f"{number:04b}" for number in range(16))
    bars = Series("bars", "", ((1, 0),) * 16)
    places = [x for x, _ in charts.layout(Figure("", (bars,), categories=names)).x_ticks]
    assert len(places) > 4 and places[1] - places[0] > 4 * charts.LETTER


def test_maths_is_set_as_in_a_book():
    assert "ℋ" in mathml(r"\mathcal H") and "ℋ" in mathml(r"\mathcal{H}")
    assert "<mi>ln</mi><mspace" in mathml(r"\ln x") and "<mspace" not in mathml(r"\ln(x)")
    assert mathml(r"\binom52") == mathml(r"\binom{5}{2}")
    assert mathml("|x| - |y|").count('lspace="0" rspace="0"') == 4


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$\mu \not= 0$", "μ≠0"),
        (r"$A \setminus B$", "A∖B"),
        (r"$a \not< b$", "a≮b"),
        (r"$X \not\perp Y$", r"X \not\perp Y"),
        (r"$\cancel{x} y$", r"\cancel{x} y"),
        ("$a = 5%, p = 0.031$", "0.031"),
        ("| a | b |\n|-|-|\n| $P(A|B)$ | 0.731 |", "0.731"),
        ("``` my answer is 7\nx\n```", "my answer is 7"),
    ],
)
def test_a_students_words_keep_their_meaning(typed, shown):
    assert shown in untrusted_markdown(typed).striptags()


@pytest.mark.parametrize("latex", [r"\begin{aligned}a&=4\\2s&=4\end{aligned}", r"a=4\\2s=4"])
def test_a_students_lines_stay_apart(latex):
    page = untrusted_markdown(f"1. So **it** is\n\n$${latex}$$")
    assert page.count("<mtr") == 2 and "&amp;" not in page


def test_a_bar_spans_its_formula_and_no_sign_is_taken_for_markdown():
    assert 'class="overline"' in mathml(r"\overline{x - y}")
    assert "=" in untrusted_markdown("mean\n=\nmedian").striptags()
    assert 'class="dashes"' in untrusted_markdown("2x\n- 3y")
    assert "&gt; 0.05" in untrusted_markdown("> 0.05")
    assert "+" in untrusted_markdown("| a | b |\n|---|---|\n| P(A|B) | + |")


def test_a_matrix_has_its_power_at_the_top():
    typeset = str(untrusted_markdown(r"$\begin{pmatrix}a\\b\end{pmatrix}^T$"))
    assert "<msup><mrow><mo>(</mo>" in typeset
