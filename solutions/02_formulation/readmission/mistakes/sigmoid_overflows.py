"""For large log-odds your sigmoid divides infinity by infinity, which is NaN. Can you arrange the
fraction so that the exponential is small there?
"""


def sigmoid(z):
    return np.exp(z) / (1 + np.exp(z))
