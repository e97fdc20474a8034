r"""The loss chooses the target

Allow about 50 minutes.

Three analysts know the distribution of $Y$ exactly, and each must predict it with one number. They
give three different answers, and all three are right, because they are scored by different losses.
Find what each loss asks for. With features, the same holds at each $x$, for the distribution of $Y$
given $X = x$.

The *risk* of a prediction $c$ is its expected loss. The losses are:

- `"squared"`: $(c - y)^2$.
- `"absolute"`: $|c - y|$.
- `"zero_one"`: 0 if $c = y$, and otherwise 1.
- `"brier"`: $(c - y)^2$, where $y$ is 0 or 1 and $c$ is a reported probability that it is 1.
- `"log"`: for the same $y$ and $c$, minus the natural logarithm of the probability that the report
  gave to what happened.

## Derive

At some $x$, $Y$ is 1 with probability $\eta$ and otherwise 0, and you report $q$. Both lie strictly
between 0 and 1, and are sympy symbols or sympy numbers. Return formulas in them.

1. `brier_risk(q, eta)` returns the expected Brier loss.
2. `log_risk(q, eta)` returns the expected log loss. Use `sympy.log`.

A loss is *proper* if its risk is always least at the honest report $q = \eta$. In task 4 you will
find out whether these two are.

## Compute

$Y$ is `values[j]` with probability `probs[j]`. Both are numpy arrays of shape `(l,)`. The values
are distinct and in no particular order. The probabilities are positive and add up to 1.

3. `constant_risk(values, probs, c, loss)` returns the risk of the number `c`, where `loss` is
   `"squared"`, `"absolute"` or `"zero_one"`.
4. `best_constant(values, probs, loss)` returns a number with the least risk, for any of the five
   losses. With `"brier"` and `"log"` the values are 0 and 1, in either order. If several numbers
   tie, any of them is right. Work out where each minimum lies: a search on a grid is too coarse.

## Construct

5. `disagreement(a, b)` takes two different numbers, in either order. It returns a distribution on
   which `a` has strictly less risk than `b` under squared error, and strictly more under absolute
   error. Give it as a pair `(values, probs)` of lists or arrays, with one probability for each
   value. Use as many values as you like: any real numbers, in any order. The probabilities must
   add up to 1, and none may be negative. The other rules of "Compute" do not apply here, so a value
   may repeat and a probability may be 0.

## Explain

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Your functions can test them.

- **a.** Under zero-one loss, $\eta = 0.51$ and $\eta = 0.99$ call for the same prediction.
- **b.** Absolute error is proper: if $Y$ is 0 or 1, its risk is least at the report $\eta$.
- **c.** Brier and log loss put any two reports in the same order.
- **d.** Raising the largest value of $Y$, with the probabilities fixed, always moves the best
  prediction under squared error.
- **e.** Under squared error, two different predictions can both have the least risk.
- **f.** Under absolute error, a number that $Y$ never takes can have the least risk.

## Example

Reporting $q = 0.5$ when $\eta = 0.2$ has a Brier risk of 0.25 and a log risk of 0.6931. Reporting
0.1 has 0.17 and 0.5448.

For `values = [1, 10, 0]` and `probs = [0.35, 0.25, 0.4]`, the prediction 1 has a risk of 20.65
under squared error, 2.65 under absolute error and 0.65 under zero-one loss. The best predictions
are 2.85, 1 and 0, in that order.
"""

import numpy as np
import sympy


def brier_risk(q: sympy.Expr, eta: sympy.Expr) -> sympy.Expr:
    """The expected Brier loss of reporting q."""
    raise NotImplementedError


def log_risk(q: sympy.Expr, eta: sympy.Expr) -> sympy.Expr:
    """The expected log loss of reporting q."""
    raise NotImplementedError


def constant_risk(values: np.ndarray, probs: np.ndarray, c: float, loss: str) -> float:
    """The expected loss of predicting c."""
    raise NotImplementedError


def best_constant(values: np.ndarray, probs: np.ndarray, loss: str) -> float:
    """A prediction with the least expected loss."""
    raise NotImplementedError


def disagreement(a: float, b: float) -> tuple[np.ndarray, np.ndarray]:
    """A distribution on which squared error prefers a, and absolute error prefers b."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
