"""This is the least-squares fit, in which one long delay drags up the predictions for all the
ordinary orders. Where does delta enter your fit?
"""


def fit_huber(X, actual, delta):
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), actual)[0]
