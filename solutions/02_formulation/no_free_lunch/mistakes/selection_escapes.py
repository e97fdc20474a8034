"""A procedure that compares several learners on the sample still takes a sample and returns a
table. What does that make it?
"""


def true_statements():
    return ["a", "d", "e"]
