"""Your η is smaller than s. Every labelled row is positive, and some other rows are too, so which
of the two must be larger?
"""


def recover(s, c):
    eta = s * c
    return eta, eta * (1 - c) / (1 - s)
