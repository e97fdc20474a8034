"""In your excess risk, errors above and below the mean cancel. Can a part of a squared error be
negative?
"""


def decompose(joint, y_values, g):
    m = joint @ y_values / joint.sum(axis=1)
    return joint.sum(axis=1) @ (g - m), np.sum(joint * (y_values - m[:, None]) ** 2)
