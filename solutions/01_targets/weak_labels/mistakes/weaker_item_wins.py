"""In your table the weaker item is the likelier to win. Is entry `[i, j]` about the row's item
winning, or the column's?
"""


def win_probabilities(strengths):
    return 1 / (1 + np.exp(strengths[:, None] - strengths))
