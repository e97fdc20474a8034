"""Both MCSEs are a little too small, most of all when there are few replications. What does
`np.std` divide by unless it is told otherwise?
"""


def summarise(training, target):
    gaps, root = target - training, np.sqrt(len(target))
    return training.mean(), target.mean(), target.std() / root, gaps.mean(), gaps.std() / root
