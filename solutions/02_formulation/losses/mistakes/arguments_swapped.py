"""Your risk is right only for losses that treat too high and too low alike. In which order does a
loss take its arguments?
"""


def empirical_risk(loss, h, X, y):
    return np.mean(loss(y, h(X)))
