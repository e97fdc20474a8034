r"""What no amount of data can tell you

Allow about 60 minutes.

Do tasks 1 to 3 first, in order; task 3 builds on task 1. You can stop there for a break. Task 4
stands alone and is the longest. Finish with task 5.

A target is *identified* if the distribution of what you observe fixes its value. To prove that it
is not, build two populations that look exactly alike and have different targets. You will do so
for data without labels and for data with some. Then you will see what class weights take on trust.

$Y$ is 0 or 1, and $\eta(x) = P(Y = 1 \mid X = x)$. A *table* is an array of shape `(k, 2)` whose
entry `[i, y]` is $P(X = x_i, Y = y)$: none is negative, and they add up to 1. Array arguments are
numpy arrays.

In *positive-unlabelled* data, each positive is labelled with the same probability $c$, whatever its
$x$, and $0 < c \le 1$. A negative is never labelled. You see $X$ and whether the row is labelled,
so you can learn $s(x) = P(\text{labelled} \mid X = x)$.

## Derive

1. `recover(s, c)` takes sympy symbols or sympy numbers, with $0 < s < c$. It returns a pair of
   formulas for one $x$: first $\eta$, then the probability that an unlabelled row there is
   positive.

## Construct

2. `feature_twins(p, gap)`. Only $X$ is observed. `p`, of shape `(k,)`, holds the probabilities
   $P(X = x_i)$, all above 0, and $0 < gap < 1$. Return a pair of tables that both agree with `p`.
   At every $x_i$, the second one's $\eta$ must be higher than the first one's by exactly `gap`.
3. `labelling_twins(s)`. Now $c$ is unknown. `s`, of shape `(k,)`, holds $s(x_i)$; every entry is
   less than 1, and at least one is positive. Return the two populations that produce `s` and lie
   furthest apart, as `(c_for_low, eta_low, c_for_high, eta_high)`. The arrays `eta_low` and
   `eta_high`, of shape `(k,)`, are as low and as high as $\eta$ can be. Before each comes the
   labelling rate with which it produces `s`.
4. `moved_population(source, decisions, prevalence, gap)`. A classifier predicts `decisions[i]` at
   $x_i$: integers 0 and 1, of shape `(k,)`, and both occur. On the table `source` it gets a share
   $FNR$ of the positives wrong, and a share $FPR$ of the negatives. It will be used where
   $P(Y = 1)$ is $\pi$, the `prevalence`. Both classes occur in both places.

   Class weights assume that each class keeps its distribution of $X$, so they *promise* the error
   rate $\pi \cdot FNR + (1 - \pi) \cdot FPR$. Break that promise: return a table of the same shape,
   with the prevalence $\pi$, on which the error rate is the promise plus `gap`. That sum lies
   strictly between 0 and 1, though `gap` may be negative.

   Any such table is right, and cells and whole rows may be 0. A simple kind uses only two rows, one
   for each decision, and gives both classes the same error rate.

## Explain

5. `obstacles()` returns a dict that gives each letter one of the words `"identification"`,
   `"estimation"` (the sample is too small) or `"optimisation"` (the fit has not reached the minimum
   of its own objective). Which one is the obstacle?

- **a.** Two runs of gradient descent on the same million rows stop at very different training
  losses.
- **b.** Ten million positive-unlabelled rows, with $c$ unknown, are fitted equally well by
  prevalences of 0.1 and 0.3.
- **c.** With $c$ known, 40 positive-unlabelled rows give an estimate of $\eta$ above 1.
- **d.** A bank wants the default rate of the applicants that it always refuses. It has the outcomes
  of ten million loans that it granted, and assumes nothing about how the two groups are related.
- **e.** On 60 labelled rows, a hand-picked line has less training error than the line returned by a
  routine that is meant to minimise it.

## Example

If $s = 0.2$ and $c = 0.5$, then $\eta = 0.4$, and an unlabelled row is positive with probability
0.25. If $c$ is unknown, `s = [0.2, 0.4]` could come from $c = 0.8$ and `eta = [0.25, 0.5]`, or from
$c = 0.5$ and `eta = [0.4, 0.8]`. These are twins, but not the two that lie furthest apart.

Take `source = [[0.72, 0.04], [0.08, 0.16]]` and `decisions = [0, 1]`, so that $FNR = 0.2$ and
$FPR = 0.1$. At a prevalence of 0.6 the promise is 0.16, so a `gap` of 0.24 asks for a table on
which the error rate is 0.4.
"""

import numpy as np
import sympy


def recover(s: sympy.Expr, c: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The probability of a positive among all rows at x, and among the unlabelled ones."""
    raise NotImplementedError


def feature_twins(p: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Two tables with the same distribution of X and different targets."""
    raise NotImplementedError


def labelling_twins(s: np.ndarray) -> tuple[float, np.ndarray, float, np.ndarray]:
    """The labelling rate and eta of the lowest population that fits s, then of the highest."""
    raise NotImplementedError


def moved_population(
    source: np.ndarray, decisions: np.ndarray, prevalence: float, gap: float
) -> np.ndarray:
    """A table on which the class weights are wrong by gap."""
    raise NotImplementedError


def obstacles() -> dict[str, str]:
    """The obstacle in each of the cases a to e."""
    raise NotImplementedError
