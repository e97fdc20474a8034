"""You train the learner on the first target and keep that table for all the others. Would it have
been shown the same labels under each of them?
"""


def off_sample_errors(learner, targets, x):
    return np.delete(learner(x, targets[0][x]) != targets, x, axis=1).mean(axis=1)
