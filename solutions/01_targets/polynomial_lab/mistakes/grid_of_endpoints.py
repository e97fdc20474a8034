"""Your grid includes -1 and 1, which gives too much weight to the ends, where a polynomial strays
most. Where is the middle of the first piece?
"""


def target_risk(coefficients):
    grid = np.linspace(-1, 1, 801)
    return np.mean((polyval(grid, coefficients) - m(grid)) ** 2) + 0.49
