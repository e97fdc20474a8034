"""Every outcome counts equally in your true risks. An expectation gives more say to the likelier
ones.
"""


def true_risks(p, loss):
    return loss.mean(axis=1)
