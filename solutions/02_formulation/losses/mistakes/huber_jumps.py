"""Your straight parts have the right slope, but do not meet the parabola. Evaluate both of your
formulas where the error equals delta.
"""


def huber(prediction, y, delta):
    size = np.abs(prediction - y)
    return np.where(size <= delta, size**2 / 2, delta * size)
