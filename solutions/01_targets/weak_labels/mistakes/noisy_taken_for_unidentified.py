"""A huge variance is not a failure of identification. Would unlimited rows settle the answer?"""


def true_statements():
    return ["f"]
