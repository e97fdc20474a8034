"""Your estimation error is the whole distance from the fit to m, so the approximation error is
counted twice. Which function would the fit reach with unlimited data?
"""


def split_risk(coefficients):
    best = best_in_class(len(coefficients) - 1)
    return np.mean((polyval(GRID, coefficients) - M) ** 2), np.mean((best - M) ** 2), NOISE
