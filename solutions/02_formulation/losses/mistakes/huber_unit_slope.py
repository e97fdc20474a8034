"""Your straight parts rise by 1 for each unit of error, whatever delta is. How steep is the
parabola at the point where they leave it?
"""


def huber(prediction, y, delta):
    size = np.abs(prediction - y)
    return np.where(size <= delta, size**2 / 2, delta**2 / 2 + size - delta)
