"""Your list holds the patients least likely to return. In which direction does a sort run?"""


def shortlist(theta, X, k):
    return np.argsort(X @ theta[1:])[:k]
