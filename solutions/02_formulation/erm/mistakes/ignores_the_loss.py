"""You rank the hypotheses by squared error, whichever loss is passed in. Another loss can have
another winner.
"""


def best_in_class(hypotheses, loss, X, y):
    return np.argmin([np.mean((h(X) - y) ** 2) for h in hypotheses])
