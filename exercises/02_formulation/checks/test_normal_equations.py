import numpy as np
import sympy

from grader import as_numbers, assert_close, assert_derivation, formula_at

n, p = sympy.symbols("n p", integer=True, positive=True)
lam, sigma = sympy.symbols("lambda sigma", positive=True)
X, y = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("y", n, 1)
w, x, beta = (sympy.MatrixSymbol(name, p, 1) for name in ("w", "x", "beta"))
label = sympy.Symbol("y", real=True)
ROWS, OUTCOMES = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 3, 2])


def test_gradient_example(student):
    """In the example, the gradient at w = (2, 1) is (2, 8/3)."""
    value = formula_at(student.gradient(X, y, w, n), {X: ROWS, y: OUTCOMES, w: [2, 1]})
    assert_close(value, [2, 8 / 3], what="Its value")


def test_normal_working_example(student):
    """Each step to the least-squares weights follows."""
    error = (X * w - y).T * (X * w - y) / n
    start = sympy.Eq(sympy.Derivative(error, w), sympy.ZeroMatrix(p, 1), evaluate=False)
    assert_derivation(student.normal_working(X, y, w, n), start, solved_for=w)


def test_ridge_example(student):
    """With a penalty of 3, the formula gives (9/13, 8/13)."""
    value = formula_at(student.ridge(X, y, lam), {X: ROWS, y: OUTCOMES, lam: 3})
    assert_close(value, [9 / 13, 8 / 13], what="Its value")


def test_ridge_bias_example(student):
    """With a penalty of 3 and β = (1, 2), the bias is (-2/13, -9/13)."""
    value = formula_at(student.ridge_bias(X, beta, lam), {X: ROWS, beta: [1, 2], lam: 3})
    assert_close(value, [-2 / 13, -9 / 13], what="Its value")


def test_ridge_covariance_example(student):
    """With a penalty of 3 and σ = 3, the variances are about 0.550 and 0.586."""
    value = formula_at(student.ridge_covariance(X, sigma, lam), {X: ROWS, sigma: 3, lam: 3})
    assert_close(value, np.array([[93, 9], [9, 99]]) / 169, what="Its value")


def test_logistic_gradient_example(student):
    """For x = (1, 2) and w = (ln 3, 0), the gradient is -x/4 if y = 1, and 3x/4 if y = 0."""
    for outcome, right in ((1, [-1 / 4, -1 / 2]), (0, [3 / 4, 3 / 2])):
        values = {x: [1, 2], label: outcome, w: [np.log(3), 0]}
        value = formula_at(student.logistic_gradient(x, label, w), values)
        assert_close(value, right, what=f"With y = {outcome}, its value")


def test_fit_ridge_example(student):
    """Least squares gives (1.5, 0.5), and a penalty of 1 gives (1, 2/3)."""
    assert_close(student.fit_ridge(ROWS, OUTCOMES, 0.0), [1.5, 0.5])
    assert_close(student.fit_ridge(ROWS, OUTCOMES, 1.0), [1, 2 / 3])


def test_ridge_error_example(student, figure):
    """A little bias saves much variance."""
    penalties = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]
    errors = [student.ridge_error(ROWS, np.array([1.0, 2]), 2.0, one) for one in penalties]
    parts = np.array([as_numbers(pair, (2,)) for pair in errors])
    chart = figure("The error of your ridge weights", "Penalty λ", "Expected squared error")
    chart.line("Squared bias", penalties, parts[:, 0])
    chart.line("Variance", penalties, parts[:, 1])
    chart.line("Both", penalties, parts.sum(axis=1))
    assert_close(errors[3], (1 / 9, 64 / 45))
