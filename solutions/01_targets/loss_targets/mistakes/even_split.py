"""You split the mass evenly between a and b, so each loss calls it a tie. Both preferences must be
strict, and the values may lie anywhere.
"""


def disagreement(a, b):
    return np.array([a, b]), np.array([0.5, 0.5])
