import pytest
import sympy

from grader import assert_close, assert_derivation, assert_equivalent

n, p = sympy.symbols("n p", integer=True, positive=True)
lam, sigma = sympy.symbols("lambda sigma", positive=True)
X, y = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("y", n, 1)
w, x, beta = (sympy.MatrixSymbol(name, p, 1) for name in ("w", "x", "beta"))
label = sympy.Symbol("y", real=True)


@pytest.mark.points(2)
@pytest.mark.practice
def test_gradient(student, reference):
    """The gradient is right for all data and weights."""
    assert_equivalent(student.gradient(X, y, w, n), reference.gradient(X, y, w, n))


@pytest.mark.points(3)
def test_normal_working(student):
    """Each step to the least-squares weights follows."""
    error = (X * w - y).T * (X * w - y) / n
    start = sympy.Eq(sympy.Derivative(error, w), sympy.ZeroMatrix(p, 1), evaluate=False)
    assert_derivation(student.normal_working(X, y, w, n), start, solved_for=w)


@pytest.mark.points(3)
@pytest.mark.practice
def test_ridge(student, reference):
    """The ridge weights are right for all data and penalties."""
    assert_equivalent(student.ridge(X, y, lam), reference.ridge(X, y, lam))


@pytest.mark.points(3)
@pytest.mark.practice
def test_ridge_bias(student, reference):
    """The bias is right."""
    assert_equivalent(student.ridge_bias(X, beta, lam), reference.ridge_bias(X, beta, lam))


@pytest.mark.points(3)
@pytest.mark.practice
def test_ridge_covariance(student, reference):
    """The covariance matrix is right."""
    assert_equivalent(
        student.ridge_covariance(X, sigma, lam), reference.ridge_covariance(X, sigma, lam)
    )


@pytest.mark.points(3)
@pytest.mark.practice
def test_logistic_gradient(student, reference):
    """The gradient of the cross-entropy is right."""
    assert_equivalent(
        student.logistic_gradient(x, label, w),
        reference.logistic_gradient(x, label, w),
        {"y": sympy.FiniteSet(0, 1)},
    )


@pytest.mark.points(2)
@pytest.mark.practice
def test_fit_ridge(student, reference, rng):
    """The weights are right without a penalty, with one, and with more columns than rows."""
    for rows, columns, penalty in ((5, 2, 0.0), (5, 3, rng.integers(2, 9) / 4), (2, 4, 2.5)):
        data = rng.normal(size=(rows, columns)).round(1), rng.normal(size=rows).round(1)
        assert_close(
            student.fit_ridge(*data, penalty), reference.fit_ridge(*data, penalty), scale=1
        )


@pytest.mark.points(2)
@pytest.mark.practice
def test_ridge_error(student, reference, rng):
    """The squared bias and the total variance are right."""
    for rows, columns in ((5, 2), (2, 3)):
        design, truth = rng.normal(size=(rows, columns)).round(1), rng.integers(1, 5, columns) / 2
        problem = (design, truth, rng.integers(3, 9) / 2, rng.integers(5, 12) / 4)
        assert_close(student.ridge_error(*problem), reference.ridge_error(*problem))
