"""You measure how soon a hit can become a miss. Is that the only way in which an order can change
sides?
"""


def flat_radius(predicted, actual):
    size = np.abs(predicted - actual)
    return np.min(WINDOW - size[size <= WINDOW], initial=WINDOW)
