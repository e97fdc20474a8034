"""Your first term squares the error of every single fit, so it includes their scatter as well. Bias
is the error that is left when the scatter has been averaged away.
"""


def decompose(predictions, truth, noise):
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean(), noise.mean()
