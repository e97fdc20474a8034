"""You count an order as a hit however late it arrives. What is the sign of its error, and
is that error less than 5?
"""


def report(predicted, actual):
    return np.mean(np.abs(predicted - actual)), np.mean(predicted - actual <= WINDOW)
