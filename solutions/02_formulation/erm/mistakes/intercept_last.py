"""The right coefficients are in the wrong order. Where does the statement put the intercept?"""


def fit_linear(X, y):
    A = _with_ones(X)
    return np.roll(np.linalg.solve(A.T @ A, A.T @ y), -1)


def fit_polynomial(x, y, degree):
    return np.polynomial.Polynomial.fit(x, y, degree)
