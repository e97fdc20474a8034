"""This is the distance from m alone, and would be 0 for a perfect fit. Would even a perfect fit
predict a new Y without error?
"""


def target_risk(coefficients):
    return np.mean((polyval(GRID, coefficients) - m(GRID)) ** 2)
