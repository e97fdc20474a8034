"""Your training MSE compares the fit with m. Somebody who has only the training set does not know
m: what can they compare the fit with?
"""


def replicate(xs, ys, degree):
    fits = [fit(x, y, degree) for x, y in zip(xs, ys, strict=True)]
    training = [np.mean((polyval(x, c) - m(x)) ** 2) for x, c in zip(xs, fits, strict=True)]
    return np.array(training), np.array([target_risk(c) for c in fits])
