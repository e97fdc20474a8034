r"""Learning without ordinary labels

Allow about 55 minutes.

Do tasks 1 to 4 first, in order, as each builds on the one before. You can stop there for a break.
Tasks 5 and 6 need nothing from them. Finish with task 7.

Nobody has labelled your rows. But you may know that one clinic sees more illness than another, or
which of two answers a reader prefers. You will find out how much such weak information identifies,
and what it costs in precision.

## Two unlabelled samples

$Y$ is 0 or 1, and is never seen. Sample A comes from a population with the known prevalence
$P(Y = 1) = \pi_A$, called `share_a`, and sample B from one with $\pi_B$, called `share_b`. The two
differ, and either may be the larger. All rows are drawn independently.

A classifier, fixed before the samples were drawn, *flags* a row when it predicts 1. Its *risk* is
its probability of error in a third population, whose prevalence $\pi$ is called `prevalence`.
Within each class, $X$ has the same distribution in all three populations. The three prevalences lie
between 0 and 1, ends included.

In tasks 1 and 2 the arguments are sympy symbols or sympy numbers. Return formulas in them.

1. `unmix(rate_a, rate_b, share_a, share_b)` takes the probabilities $f_A$ and $f_B$ that a row is
   flagged in population A and in population B. It returns a pair: the probability that a positive
   row is flagged, then the probability that a negative row is. As "flagged" could be any event
   about $X$, this recovers the whole distribution of $X$ in each class.
2. `risk_weights(share_a, share_b, prevalence)` returns the pair $(w_A, w_B)$ for which every
   classifier has the risk $\pi + w_A f_A + w_B f_B$.

In tasks 3 and 4 the prevalences are plain numbers. Return a number.

3. `estimate_risk(flags_a, flags_b, share_a, share_b, prevalence)` takes the classifier's decisions
   on the two samples: numpy arrays of the integers 0 and 1, of shapes `(n_a,)` and `(n_b,)`.
   Neither is empty, and their sizes may differ. Return an estimate of the risk that is *unbiased*:
   its average over all possible pairs of samples must be exactly the risk, for every classifier.
4. `estimate_variance(rate_a, rate_b, n_a, n_b, share_a, share_b, prevalence)` returns the exact
   variance of that estimate, from the true $f_A$ and $f_B$ and the two sample sizes. One decision
   that is 1 with probability $f$ has the variance $f (1 - f)$.

## Comparisons

Each of $k \ge 2$ items has an unseen *strength* $u_i$, a real number. In a comparison, item $i$
beats item $j$ with the probability

$$\frac{1}{1 + e^{-(u_i - u_j)}}.$$

In the checks, no two strengths are more than 10 apart.

5. `win_probabilities(strengths)` takes a numpy array of shape `(k,)`. It returns an array of shape
   `(k, k)` whose entry `[i, j]` is that probability. The formula holds on the diagonal too.
6. `strength_twins(wins, gap)` takes such a table, as a numpy array, and a number `gap` that is not
   0 and may be negative. Return a pair of arrays of strengths, each of shape `(k,)`, that both
   produce `wins`. The mean of the second must be the mean of the first plus `gap`. Any such pair is
   right.

## Example

A classifier flags 80% of the positives and 10% of the negatives. With $\pi_A = 0.8$ and
$\pi_B = 0.3$, it has $f_A = 0.66$ and $f_B = 0.31$, from which `unmix` recovers `(0.8, 0.1)`. At
$\pi = 0.4$ the weights are `(-0.92, 1.12)`. If it flags 33 of 50 rows from A and 31 of 100 from B,
the estimate is 0.14, which happens to be its risk. At these sizes the variance is about 0.00648.
Move $\pi_B$ to 0.75, so that $f_B = 0.625$, and it is about 0.837.

The strengths $(0, \ln 3)$ give `wins = [[0.5, 0.25], [0.75, 0.5]]`.

## Explain

A public check draws your variance as $\pi_B$ nears $\pi_A$. It is among the figures in your
feedback.

7. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. A quantity is *identified* if the exact distribution of what you observe
   fixes its value.
   - **a.** If $\pi_A = \pi_B = 0.5$, large enough samples still reveal how often a positive row is
     flagged.
   - **b.** With $\pi_A = 0.51$ and $\pi_B = 0.5$, the risk is identified.
   - **c.** Replacing every negative estimate of the risk by 0 keeps the estimate unbiased.
   - **d.** The estimate of task 3 stays unbiased if the classifier was chosen to make that very
     estimate small.
   - **e.** Enough comparisons reveal whether an item's strength is above 0.
   - **f.** Enough comparisons of item 0 with item 1, and of item 1 with item 2, reveal how often
     item 0 would beat item 2.
   - **g.** Doubling every strength always leaves the win probabilities as they were.
"""

import numpy as np
import sympy


def unmix(
    rate_a: sympy.Expr, rate_b: sympy.Expr, share_a: sympy.Expr, share_b: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """The probability that a positive row is flagged, and that a negative row is."""
    raise NotImplementedError


def risk_weights(
    share_a: sympy.Expr, share_b: sympy.Expr, prevalence: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """The weight in the risk of each population's rate of flags."""
    raise NotImplementedError


def estimate_risk(
    flags_a: np.ndarray, flags_b: np.ndarray, share_a: float, share_b: float, prevalence: float
) -> float:
    """An unbiased estimate of the risk, made without any labels."""
    raise NotImplementedError


def estimate_variance(
    rate_a: float,
    rate_b: float,
    n_a: int,
    n_b: int,
    share_a: float,
    share_b: float,
    prevalence: float,
) -> float:
    """The variance of that estimate over pairs of samples."""
    raise NotImplementedError


def win_probabilities(strengths: np.ndarray) -> np.ndarray:
    """The probability that each row's item beats each column's."""
    raise NotImplementedError


def strength_twins(wins: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of strengths that no comparisons can tell apart."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
