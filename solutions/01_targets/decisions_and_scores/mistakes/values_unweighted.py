"""Every value of X counts equally in your least risks. The example hides this, as its two values
have the same expected loss. What is `p` for?
"""


def best_risks(p, eta):
    return np.mean(np.minimum(eta, 1 - eta)), np.mean(eta * (1 - eta))
