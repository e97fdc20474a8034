"""Your choice is right, but you report the score that won the contest, luck and all. Which rows
had no part in the choice?
"""


def select_and_assess(losses, tune, assess):
    scores = losses[:, tune].mean(axis=1)
    return scores.argmin(), scores.min()
