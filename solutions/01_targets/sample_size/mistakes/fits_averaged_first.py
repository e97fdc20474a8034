"""You average the fits and then split the risk of that average, in which their errors cancel. Each
fit has only its own training set, and must answer for its own error.
"""


def learning_curve(xs, ys, degree, sizes):
    fits = [[polyfit(x[:n], y[:n], degree) for n in sizes] for x, y in zip(xs, ys, strict=True)]
    return np.array([split_risk(average) for average in np.mean(fits, axis=0)])
