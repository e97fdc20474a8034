"""These are sums of squared errors, which cannot be compared between samples of different sizes.
An empirical risk is a loss per row.
"""


def training_risks(x, y, max_degree):
    return [np.sum((fit_polynomial(x, y, k)(x) - y) ** 2) for k in range(max_degree + 1)]
