"""Look again at X1 = 1 in the example. What does X2 tell you about Y there, and what is that worth
under squared error?
"""


def true_statements():
    return ["a", "b", "e"]
