"""This risk doubles if every row is listed twice, though the hypothesis is no worse. What does one
case cost on average?
"""


def empirical_risk(loss, h, X, y):
    return np.sum(loss(h(X), y))
