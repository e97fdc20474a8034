"""A larger ball does go with a weaker penalty, but the match depends on the sample too. What
must the penalty's slope balance at the best weight?
"""


def two_rows(a, radius):
    return sympy.log(1 + sympy.exp(-a * radius)), 1 / radius
