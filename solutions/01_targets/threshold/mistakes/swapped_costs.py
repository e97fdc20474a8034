"""The two costs look swapped. When a miss gets more expensive, should you need more evidence to
say "positive", or less?
"""


def threshold(c_fp, c_fn):
    return c_fn / (c_fp + c_fn)
