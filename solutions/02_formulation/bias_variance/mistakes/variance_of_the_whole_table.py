"""Your variance pools all the points, so it would be large even if every fit were the same curve.
Around which mean should the predictions at one point vary?
"""


def decompose(predictions, truth, noise):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(), noise.mean()
