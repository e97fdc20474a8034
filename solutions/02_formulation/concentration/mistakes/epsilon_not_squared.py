"""Your bound would change if the loss were measured in other units, and a probability cannot.
Compare the units of the variance with those of epsilon.
"""


def chebyshev_bound(variance, n, epsilon):
    return variance / (n * epsilon)
