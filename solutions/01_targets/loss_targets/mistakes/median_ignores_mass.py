"""Under absolute error you take the middle of the list of values, however likely each is. What must
balance on the two sides of the best prediction?
"""


def best_constant(values, probs, loss):
    if loss == "absolute":
        return np.median(values)
    return values[np.argmax(probs)] if loss == "zero_one" else probs @ values
