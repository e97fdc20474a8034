cross_term = """
E[(g(X) - m(X)) m(X)] - E[(g(X) - m(X)) Y]
E[(g(X) - m(X)) m(X)] - E[(g(X) - m(X)) E[Y | X]]
0
"""

total_variance = """
Var(Y) = Var(Y - E[Y|X]) + Var(E[Y|X]) + 2 Cov(Y - E[Y|X], E[Y|X])
= E[(Y - E[Y|X])^2] + Var(E[Y|X])
= E[E[(Y - E[Y|X])^2 | X]] + Var(E[Y|X])
= Var(E[Y|X]) + E[Var(Y|X)]
"""

mean_bound = """
P(|R_hat - R| >= epsilon) <= E[(R_hat - R)^2]/epsilon^2
= Var(sum(L_i, i, 1, n))/(n epsilon)^2
= n Var(L_1)/(n epsilon)^2 = (sigma/epsilon)^2/n
"""

rate_bound = "= R(1 - R)/(n epsilon^2) <= 0.25/(n epsilon^2)"
