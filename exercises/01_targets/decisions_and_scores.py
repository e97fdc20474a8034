r"""Good decisions are not yet good probabilities

Allow about 40 minutes.

A *decision* is 0 or 1, and is judged by its *zero-one risk*: the probability that it differs from
$Y$, which is 0 or 1 too. A *score* is a reported probability that $Y = 1$, and is judged by its
*Brier risk*: the mean of $(\text{score} - Y)^2$ over the population. A score gives the decision 1
if it is at least 1/2, and otherwise 0.

Two models can make the same decision for everybody while one gives far better probabilities. Here
you measure what accuracy cannot see. Write $\eta(x) = P(Y = 1 \mid X = x)$.

## Derive

1. `price_of_rounding(eta)` takes a sympy symbol or sympy number between 0 and 1, and returns a
   formula in it. At one $x$, somebody reports the best decision as if it were a score. By how much
   does their expected Brier loss exceed that of the best score? Python's `if` and `min` cannot
   compare symbols: use `sympy.Min`, `sympy.Abs` or `sympy.Piecewise`.

## Compute

All arguments are numpy arrays of shape `(k,)`, with one entry for each value $x_i$ of $X$. `p[i]`
is $P(X = x_i)$; these are positive and add up to 1. `eta[i]` is $\eta(x_i)$. It and `scores[i]` lie
between 0 and 1, ends included. `decisions` holds the integers 0 and 1.

2. `zero_one_risk(p, eta, decisions)` returns the zero-one risk.
3. `brier_risk(p, eta, scores)` returns the Brier risk.
4. `best_risks(p, eta)` returns a pair: the least zero-one risk of any decisions, then the least
   Brier risk of any scores.

## Construct

5. `better_scores(p, eta, scores)` returns new scores of shape `(k,)`, between 0 and 1, that have a
   strictly smaller Brier risk and give the same decision at every $x_i$, even where that decision
   is a bad one. Every old score is at least 0.05 away from 1/2 and from its own $\eta$.

## Explain

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. First work out both risks for the scores `[0.45, 0.55]` and `[0.2, 0.45]`
   in the example.

- **a.** Of two sets of scores, the one with less Brier risk makes no more wrong decisions.
- **b.** Scores whose decisions have the least possible zero-one risk must be equal to $\eta$.
- **c.** Scores with the least possible Brier risk always give the least possible zero-one risk.
- **d.** For scores that are all 0 or 1, the Brier risk always equals the zero-one risk.
- **e.** In the example 0.16 is less than 0.20, so the best scores classify more people correctly
  than the best decisions do.
- **f.** If a miss becomes four times as costly as a false alarm, the new best decisions can be
  worked out from the old best decisions alone.

## Example

Take `p = [0.6, 0.4]` and `eta = [0.2, 0.8]`. The best decisions, `[0, 1]`, have a zero-one risk of
0.20, while always deciding 0 has 0.44. The best scores, `[0.2, 0.8]`, have a Brier risk of 0.16.
The decisions `[0, 1]`, used as scores, have 0.20: the price of rounding is 0.04 at both values.
"""

import numpy as np
import sympy


def price_of_rounding(eta: sympy.Expr) -> sympy.Expr:
    """The extra Brier loss, at one x, of reporting the best decision as a score."""
    raise NotImplementedError


def zero_one_risk(p: np.ndarray, eta: np.ndarray, decisions: np.ndarray) -> float:
    """The probability of a wrong decision."""
    raise NotImplementedError


def brier_risk(p: np.ndarray, eta: np.ndarray, scores: np.ndarray) -> float:
    """The expected squared gap between the score and Y."""
    raise NotImplementedError


def best_risks(p: np.ndarray, eta: np.ndarray) -> tuple[float, float]:
    """The least zero-one risk, and the least Brier risk."""
    raise NotImplementedError


def better_scores(p: np.ndarray, eta: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Scores with less Brier risk and the same decisions."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
