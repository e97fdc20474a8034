"""You take the best polynomial of a class to be m with its higher powers cut off. The powers that
remain can make up for some of what is cut.
"""


def split_risk(coefficients):
    best = polyval(GRID, [1, 2, 0.5][: len(coefficients)])
    return np.mean((polyval(GRID, coefficients) - best) ** 2), np.mean((best - M) ** 2), NOISE
