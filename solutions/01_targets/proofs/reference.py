cross_term = r"""
= E[E[(g(X) - m(X))(m(X) - Y) \mid X]]
= E[(g(X) - m(X))(m(X) - E[Y \mid X])]
= E[(g(X) - m(X))(m(X) - m(X))]
= 0
"""

total_variance = r"""
= E[Y^2] - E[Y]^2
= E[E[Y^2 \mid X]] - E[E[Y \mid X]]^2
= E[Var(Y \mid X) + E[Y \mid X]^2] - E[E[Y \mid X]]^2
= E[Var(Y \mid X)] + Var(E[Y \mid X])
"""

mean_bound = r"""
= P((\hat R - R)^2 \ge \epsilon^2)
\le \frac{E[(\hat R - R)^2]}{\epsilon^2}
= \frac{Var(\hat R)}{\epsilon^2}
= \frac{\sum_{i=1}^n Var(L_i)}{n^2 \epsilon^2}
= \frac{\sigma^2}{n \epsilon^2}
"""

rate_bound = r"""
= \frac{E[L^2] - E[L]^2}{n \epsilon^2}
= \frac{R - R^2}{n \epsilon^2}
= \frac{1/4 - (R - 1/2)^2}{n \epsilon^2}
\le \frac{1}{4 n \epsilon^2}
"""
