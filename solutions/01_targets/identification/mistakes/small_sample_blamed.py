"""A small sample need not be the obstacle. For each case, imagine endless rows of the same kind,
fitted exactly. Would you then know the answer?
"""


def obstacles():
    cases = {"identification": "b", "estimation": "cdf", "optimisation": "ae"}
    return {letter: word for word, letters in cases.items() for letter in letters}
