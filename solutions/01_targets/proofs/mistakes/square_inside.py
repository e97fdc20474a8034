"""The square of a mean is not the mean of the square, given X or not. What is the gap?"""

total_variance = """
= E[Y^2] - E[Y]^2
= E[E[Y | X]^2] - E[E[Y | X]]^2
= Var(E[Y | X])
"""
