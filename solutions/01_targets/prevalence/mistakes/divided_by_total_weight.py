"""You divide by the sum of the weights. That is a sensible estimator too, but another one: the
statement says what to divide by. The two agree when the sample has the source prevalence.
"""


def reweighted_risk(y, predicted, source, target):
    weights = np.where(y == 1, target / source, (1 - target) / (1 - source))
    return np.average(predicted != y, weights=weights)
