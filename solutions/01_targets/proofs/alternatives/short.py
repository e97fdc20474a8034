cross_term = """
= E[(g(X) - m(X)) E[m(X) - Y | X]]
= 0
"""

total_variance = """
= E[Y^2] - E[Y]^2
= E[Y^2] - E[m(X)^2] + E[m(X)^2] - E[Y]^2
= E[Var(Y | X)] + Var(E[Y | X])
"""

mean_bound = """
= P((R_hat - R)^2 >= epsilon^2)
<= Var(R_hat)/epsilon^2
= sigma^2/(n epsilon^2)
"""

rate_bound = """
= (E[L] - E[L]^2)/(n epsilon^2)
<= 1/(4n epsilon^2)
"""
