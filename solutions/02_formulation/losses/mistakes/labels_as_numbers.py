"""You charge more when the predicted label is further from the true one. The labels are only
names: is class 3 any further from class 0 than class 1 is?
"""


def zero_one(probabilities, y):
    return np.abs(probabilities.argmax(axis=1) - y)
