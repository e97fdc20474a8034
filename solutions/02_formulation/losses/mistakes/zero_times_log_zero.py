"""A class with probability 0 turns your loss into NaN, even when it is not the true class: in
floating point, 0 times infinity is not 0. Which probabilities need a logarithm at all?
"""


def cross_entropy(probabilities, y):
    return -np.sum(np.eye(probabilities.shape[1])[y] * np.log(probabilities), axis=1)
