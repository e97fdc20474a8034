"""This points downhill. If a prediction is too high, should raising it add to the error?"""


def gradient(X, y, w, n):
    return 2 * X.T * (y - X * w) / n
