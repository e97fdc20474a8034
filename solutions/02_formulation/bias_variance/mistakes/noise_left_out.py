"""This is the error in predicting m. The risk is the error in predicting a new Y: could even a
perfect fit bring that to 0?
"""


def mean_risk(predictions, truth, noise):
    return np.mean((predictions - truth) ** 2)
