"""Your target contradicts the learner at the sampled points as well, so it is not one that could
have produced this sample. Where are you free to choose?
"""


def nemesis(learner, N, K, x, y):
    return (learner(x, y) + 1) % K
