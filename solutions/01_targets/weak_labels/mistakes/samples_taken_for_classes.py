"""You treat sample A as the positives and sample B as the negatives. Each is a mixture of both
classes. How does its rate of flags arise from theirs?
"""


def unmix(rate_a, rate_b, share_a, share_b):
    return rate_a, rate_b
