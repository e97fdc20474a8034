"""Your variance measures how one fitted curve changes from point to point. What should change, and
what should stay fixed, for the variance of a method?
"""


def decompose(predictions, truth, noise):
    bias = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return bias, predictions.var(axis=1).mean(), noise.mean()
