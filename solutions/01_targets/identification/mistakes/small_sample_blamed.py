"""A small sample need not be the obstacle. For each case, ask what would have to change: the kind
of data, the number of rows, or the search for the best fit.
"""


def obstacles():
    cases = {"identification": "bd", "estimation": "ce", "optimisation": "a"}
    return {letter: word for word, letters in cases.items() for letter in letters}
