"""Under absolute error you add up the probabilities in the order in which they are given. Is that
the mass to the left of each value?
"""


def best_constant(values, probs, loss):
    if loss == "absolute":
        return values[np.searchsorted(np.cumsum(probs), 0.5)]
    return values[np.argmax(probs)] if loss == "zero_one" else probs @ values
