"""You average the bias over the points before you square it. Should being too high at one point
make up for being too low at another?
"""


def decompose(predictions, truth, noise):
    return np.mean(predictions - truth) ** 2, predictions.var(axis=0).mean(), noise.mean()
