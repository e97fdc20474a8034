"""Your variance is too large for the terms to add up to the mean risk, most of all when there are
few fits. What does the statement divide by?
"""


def decompose(predictions, truth, noise):
    bias = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return bias, predictions.var(axis=0, ddof=1).mean(), noise.mean()
