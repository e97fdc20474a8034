"""Your noise term is a standard deviation. Does it have the same units as the squared errors that
it is added to?
"""


def split_risk(coefficients):
    best = best_in_class(len(coefficients) - 1)
    return np.mean((polyval(GRID, coefficients) - best) ** 2), np.mean((best - M) ** 2), 0.7
