"""A larger class can only help on the rows that it is fitted to. What might the extra room be
spent on, if the labels were coin flips?
"""


def true_statements():
    return ["a", "b", "e"]
