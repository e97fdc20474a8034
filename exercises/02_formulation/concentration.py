r"""When the empirical risk can be trusted

Allow about 45 minutes.

Learning rests on a hope: that a rule's average loss on a sample is close to its risk. You will
prove this for a rule that is fixed in advance, and work out how many rows it takes. Then you will
watch the guarantee fail for a rule that the same sample has picked.

A rule $h$ is chosen before the data are seen. On $n$ independent rows from one population it
suffers the losses $L_1, \dots, L_n$, each with mean $R(h)$, its *risk*, and variance $\sigma^2$.
Their average is the *empirical risk* $\hat R(h)$, and the *gap* is $\hat R(h) - R(h)$.

Chebyshev's inequality says that for any random $Z$ with a finite variance, and any $t > 0$,

$$P(|Z - E[Z]| > t) \le \mathrm{Var}(Z) / t^2.$$

## Derive

`variance` is $\sigma^2 > 0$, and $\varepsilon > 0$. In 1 and 2 the arguments are sympy symbols or
sympy numbers. Return formulas in them.

1. `moments(risk, variance, n)` returns a pair: the mean of $\hat R(h)$, and its variance.
2. `chebyshev_bound(variance, n, epsilon)` returns the bound that the inequality puts on
   $P(|\mathrm{gap}| > \varepsilon)$. Do not cap it at 1.
3. `rows_needed(variance, epsilon, delta)` returns the smallest whole number $n$ for which that
   bound is at most `delta`, strictly between 0 and 1. The arguments are sympy rationals. Keep them
   exact: a float can land just on the wrong side of a whole number.

## Simulate

A *coin-flip rule* gets each row wrong with probability 1/2, independently of all other rows and
rules. Under zero-one loss its risk is 1/2, and $\sigma^2 = 1/4$. One *trial* draws a new sample
and scores every rule on it.

4. `coin_flip_risks(n, rules, trials, rng)` returns an array of shape `(trials, rules)`: the
   empirical risk of each coin-flip rule in each trial, on $n$ rows. Take all randomness from the
   numpy generator `rng`, in any order, and draw whole arrays where you can.
5. `failure_rates(empirical, risks, epsilon)` takes a numpy array of that shape for *any* rules, and
   their true risks, of shape `(rules,)`. A rule *fails* in a trial if the absolute value of its gap
   is strictly above $\varepsilon$. Return a pair: the share of trials in which rule 0 fails, and
   the share in which the *picked* rule $\hat h$ fails. Each trial picks its own $\hat h$: the rule
   with the lowest empirical risk in that trial, or the first such rule at a tie. A plain `>` on
   floats is right: wherever a gap of exactly $\varepsilon$ matters to a check, the numbers are
   exact in floating point.

## Example

Let $\sigma^2 = 0.25$. With a risk of 0.5 and $n = 100$ the moments are `(0.5, 0.0025)`, and at
$\varepsilon = 0.1$ the bound is 0.25. With $\varepsilon$ and `delta` both 0.05, it takes
2,000 rows.

Let `empirical = [[0.5, 0.2], [0.3, 0.45], [0.65, 0.45], [0.55, 0.15]]`, `risks = [0.5, 0.4]` and
$\varepsilon = 0.1$. The trials pick the rules 1, 0, 1 and 1, and the failure rates are
`(0.5, 0.75)`.

A public check gives 50 of your coin-flip rules 100 rows. Rule 0 keeps to the bound of 0.25, and the
picked rule breaks it. A figure in your feedback shows how many rules that takes.

## Explain

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Here $\hat h$ has the lowest empirical risk in a finite class of rules, and
   "always" means for every such class and every population.
   - **a.** Always $E[\hat R(\hat h)] = E[R(\hat h)]$, since each rule's gap has mean 0.
   - **b.** Always $\hat R(\hat h) \le R(\hat h)$, whichever sample is drawn.
   - **c.** Always $E[\hat R(\hat h)] \le E[R(\hat h)]$, with both means taken over samples.
   - **d.** The bound holds for the picked coin-flip rule if it is scored on 100 fresh rows.
   - **e.** The picked coin-flip rule breaks the bound because its true risk is below 1/2.
   - **f.** A bound of 0.25 means that a fixed rule fails in about a quarter of the trials.
"""

import numpy as np
import sympy


def moments(risk: sympy.Expr, variance: sympy.Expr, n: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The mean and the variance of a fixed rule's empirical risk."""
    raise NotImplementedError


def chebyshev_bound(variance: sympy.Expr, n: sympy.Expr, epsilon: sympy.Expr) -> sympy.Expr:
    """A bound on the chance that a fixed rule's gap exceeds epsilon in size."""
    raise NotImplementedError


def rows_needed(variance: sympy.Rational, epsilon: sympy.Rational, delta: sympy.Rational) -> int:
    """The fewest rows that bring the bound down to delta or less."""
    raise NotImplementedError


def coin_flip_risks(n: int, rules: int, trials: int, rng: np.random.Generator) -> np.ndarray:
    """The empirical risk of every coin-flip rule in every trial."""
    raise NotImplementedError


def failure_rates(empirical: np.ndarray, risks: np.ndarray, epsilon: float) -> tuple[float, float]:
    """How often rule 0 fails, and how often the picked rule does."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
