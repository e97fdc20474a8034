"""Without a penalty, the middle of the sandwich cancels one of its sides. Does it still?"""


def ridge_covariance(X, sigma, lam):
    return sigma**2 * penalised_inverse(X, lam)
