"""You count a case as right only when the true class has more than half of the probability. With
three classes or more, does the likeliest one need that much?
"""


def zero_one(probabilities, y):
    return probabilities[np.arange(len(y)), y] <= 0.5
