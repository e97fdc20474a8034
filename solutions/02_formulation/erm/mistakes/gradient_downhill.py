"""Your gradient points downhill, so subtracting it climbs. If every prediction is too high, does
raising the intercept raise the risk or lower it?
"""


def gradient(theta, X, y):
    A = _with_ones(X)
    return 2 * A.T @ (y - A @ theta) / len(y)
