"""Your penalty is half of the right one. Look again at the factor in front of the squared
length, and differentiate the whole term.
"""


def matching_penalty(w, X, y):
    return -(risk_and_gradient(w, X, y)[1] @ w) / (2 * w @ w)
