"""Your gradient grows with the number of rows, so a rate that suits ten rows would diverge on a
thousand. Is the risk a total?
"""


def gradient(theta, X, y):
    A = _with_ones(X)
    return 2 * A.T @ (A @ theta - y)
