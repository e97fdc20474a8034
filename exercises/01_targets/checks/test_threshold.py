import numpy as np
from sympy import Integer, Rational

from grader import as_numbers, assert_close

C_FP, C_FN = Integer(1), Integer(4)


def test_costs_example(student, figure):
    """At probability 0.3 the two decisions cost 0.7 and 1.2."""
    etas = [0, 0.3, 0.6, 1]
    costs = [student.conditional_costs(Rational(str(eta)), C_FP, C_FN) for eta in etas]
    lines = np.array([as_numbers(pair, (2,)) for pair in costs])
    chart = figure("Your expected costs, when a miss costs 4", "Probability η", "Expected cost")
    chart.line("Predict 1", etas, lines[:, 0])
    chart.line("Predict 0", etas, lines[:, 1])
    assert_close(costs[1], (0.7, 1.2))


def test_threshold_example(student):
    """A miss that costs four times as much gives a threshold of 0.2."""
    assert_close(student.threshold(C_FP, C_FN), 0.2)


def test_decide_example(student):
    """With those costs, probability 0.3 is called positive."""
    assert_close(student.decide(np.array([0.1, 0.22, 0.3, 0.6, 0.9]), 1, 4), [0, 1, 1, 1, 1])


def test_average_cost_example(student):
    """Treating all ten patients is cheaper than treating none."""
    y = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
    assert_close(student.average_cost(y, np.ones_like(y), 1, 4), 0.7)
    assert_close(student.average_cost(y, np.zeros_like(y), 1, 4), 1.2)
