"""Each row of your tables adds up to 1, so they hold P(Y | X). A table here holds P(X, Y), and must
agree with `p`.
"""


def feature_twins(p, gap):
    return np.tile([1.0, 0.0], (len(p), 1)), np.tile([1 - gap, gap], (len(p), 1))
