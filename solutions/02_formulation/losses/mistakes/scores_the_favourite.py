"""You score the probability of the predicted class, so a confident wrong answer looks excellent.
Where does the truth enter your loss?
"""


def cross_entropy(probabilities, y):
    return -np.log(probabilities.max(axis=1))
