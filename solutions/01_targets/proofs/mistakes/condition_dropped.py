"""Once X is known, its functions are constants, but Y is still random. What is its mean then?"""

cross_term = """
= E[E[(g(X) - m(X))(m(X) - Y) | X]]
= E[(g(X) - m(X))(m(X) - E[Y])]
= 0
"""
