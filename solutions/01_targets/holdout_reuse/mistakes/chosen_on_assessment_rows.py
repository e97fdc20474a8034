"""The assessment rows choose your rule and then score it, which is the very reuse that the split
was meant to prevent. What are the tuning rows for?
"""


def select_and_assess(losses, tune, assess):
    scores = losses[:, assess].mean(axis=1)
    return scores.argmin(), scores.min()
