"""These are the right coefficients in the opposite order. Which end of the polynomial does your
fitting routine start from?
"""


def fit(x, y, degree):
    return np.polyfit(x, y, degree)
