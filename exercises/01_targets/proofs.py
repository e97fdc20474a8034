r"""Proofs, line by line

Allow about 50 minutes.

Three results carry most of this course: the conditional mean is the best prediction, a variance
splits in two, and an average lies near its mean. Here you prove them. There is no Python to write:
type your maths, one step a line, in LaTeX or plainly. In the file, it goes between the quotes.

| For | Type |
|---|---|
| $E[Y]$, $\mathrm{Var}(Y)$, $\mathrm{Cov}(X, Y)$ | `E[Y]`, `Var(Y)`, `Cov(X, Y)` |
| $E[Y \mid X]$, $\mathrm{Var}(Y \mid X)$ | `E[Y \| X]`, `Var(Y \| X)` |
| $P(\lvert Z \rvert \ge \varepsilon)$ | `P(abs(Z) >= epsilon)` |
| $\hat R$, $\frac{1}{n}\sum_{i=1}^n L_i$ | `R_hat`, `sum(L_i, i, 1, n)/n` |

Each proof is a chain of expressions from a stated start. Begin a line with `=`, or in parts 3 and 4
with `=` or `<=`. The route is yours. Parts 2 and 3 need at least two lines on the way between
the start and the result, and the others one. The check shows how it read each line.

## Prove

1. `cross_term`. $X$ and $Y$ are random, $g$ is any function, and $m(X) = E[Y \mid X]$. The squared
   error of $g$ splits into excess risk and noise because a cross term vanishes. Start from
   $E[(g(X) - m(X))(m(X) - Y)]$, and end with $0$.
2. `total_variance`. Start from $\mathrm{Var}(Y)$, and end with
   $E[\mathrm{Var}(Y \mid X)] + \mathrm{Var}(E[Y \mid X])$.
3. `mean_bound`. A fixed rule has the independent losses $L_1, \dots, L_n$, each with the mean $R$
   and the variance $\sigma^2$. Their average is $\hat R$, and $\varepsilon > 0$. You may use
   *Markov's inequality*: if $Z \ge 0$ and $a > 0$, then $P(Z \ge a) \le E[Z]/a$. Start from
   $P(\lvert \hat R - R \rvert \ge \varepsilon)$, and end with the bound
   $\sigma^2/(n\varepsilon^2)$.
4. `rate_bound`. Now a loss $L$ is 0 or 1, still with the mean $R$ and the variance $\sigma^2$.
   Start from $\sigma^2/(n\varepsilon^2)$, and end with the bound $1/(4n\varepsilon^2)$, which needs
   no knowledge of the population.

A step with `<=` must be one use of Markov's inequality, or have a difference that is plainly not
negative, such as a square. If the check says that it does not see how a line follows, take a
smaller step.

## Example

To show that $E[Z]^2 \le E[Z^2]$, starting from $E[Z]^2$:

```text
<= E[Z]^2 + Var(Z)
= E[Z]^2 + E[Z^2] - E[Z]^2
= E[Z^2]
```
"""

# From E[(g(X) - m(X))(m(X) - Y)] to 0.
cross_term = r"""
"""

# From Var(Y) to E[Var(Y | X)] + Var(E[Y | X]).
total_variance = r"""
"""

# From P(|R_hat - R| >= epsilon) to sigma^2/(n epsilon^2).
mean_bound = r"""
"""

# From sigma^2/(n epsilon^2) to 1/(4 n epsilon^2).
rate_bound = r"""
"""
