"""You use each item's average chance of winning as its strength. That keeps their order, but not
their distances. What turns a win probability back into a difference?
"""


def strength_twins(wins, gap):
    return wins.mean(axis=1), wins.mean(axis=1) + gap
