"""A prediction that is far too low stays on your parabola. Is it the error that should be compared
with delta, or its size?
"""


def huber(prediction, y, delta):
    r = prediction - y
    return np.where(r <= delta, r**2 / 2, delta * (np.abs(r) - delta / 2))
