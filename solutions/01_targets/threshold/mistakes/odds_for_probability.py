"""This is a threshold for the odds, not for the probability: it passes 1 as soon as false alarms
are the dearer error. Finish solving for the probability itself.
"""


def threshold(c_fp, c_fn):
    return c_fp / c_fn
