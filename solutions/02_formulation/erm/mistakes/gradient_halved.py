"""Your gradient points the right way, but belongs to a risk with a factor of one half in front.
What does the chain rule bring down from a square?
"""


def gradient(theta, X, y):
    A = _with_ones(X)
    return A.T @ (A @ theta - y) / len(y)
