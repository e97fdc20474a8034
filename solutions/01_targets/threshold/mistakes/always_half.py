"""One half picks the likelier class, whatever the errors cost. Would you still wait for even odds
if a miss were a hundred times as bad as a false alarm?
"""


def threshold(c_fp, c_fn):
    return 1 / 2
