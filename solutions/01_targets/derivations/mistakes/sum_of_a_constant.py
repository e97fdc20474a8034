"""A sum of n equal terms is not that term. How often is the risk added up?"""


def unbiased_working(L, i, n, R):
    return [sympy.Sum(E(L[i]), (i, 1, n)) / n, R / n]
