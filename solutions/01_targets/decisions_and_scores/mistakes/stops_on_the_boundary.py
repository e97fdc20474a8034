"""You stop at exactly 1/2, from whichever side you come. Which decision does that score give?"""


def better_scores(p, eta, scores):
    return np.where(scores >= 0.5, np.maximum(eta, 0.5), np.minimum(eta, 0.5))
