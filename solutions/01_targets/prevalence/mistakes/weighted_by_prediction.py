"""Each row is weighted by its predicted class. What differs between the two populations is the
share of each true class.
"""


def reweighted_risk(y, predicted, source, target):
    weights = np.where(predicted == 1, target / source, (1 - target) / (1 - source))
    return np.mean(weights * (predicted != y))
