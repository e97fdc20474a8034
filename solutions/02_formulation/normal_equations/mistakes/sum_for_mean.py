"""This is the gradient of the total squared error. What is the risk here?"""


def gradient(X, y, w, n):
    return 2 * X.T * (X * w - y)
