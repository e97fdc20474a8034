"""You return one average for the whole sample. A loss prices each case by itself; which function
has the job of averaging?
"""


def squared(prediction, y):
    return np.mean((prediction - y) ** 2)
