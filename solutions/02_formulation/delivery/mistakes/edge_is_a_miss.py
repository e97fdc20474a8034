"""An order that is off by exactly 5 minutes is missing from your hit rate. On which side does
the statement put it?
"""


def report(predicted, actual):
    size = np.abs(predicted - actual)
    return np.mean(size), np.mean(size < WINDOW)
