"""Your comparator takes the best action of each round. That is a much stronger rival than the one
stated, and a regret means nothing without its comparator. May this one switch?
"""


def regret(losses, actions):
    return losses[np.arange(len(actions)), actions].sum() - losses.min(axis=1).sum()
