"""You measure the error over all the points, so a learner gets credit for repeating labels that it
was shown. Which points test whether it has learnt anything?
"""


def off_sample_errors(learner, targets, x):
    return np.array([np.mean(learner(x, target[x]) != target) for target in targets])
