r"""When to say "positive": a threshold from costs

Allow about 20 minutes.

A screening test gives each patient a probability $\eta = P(Y = 1 \mid X = x)$ of being ill.
Somebody still has to decide: treat (predict 1) or send home (predict 0). Predicting 1 when
$Y = 0$ is a *false positive* and costs $c_{fp} > 0$. Predicting 0 when $Y = 1$ is a *false
negative*, or miss, and costs $c_{fn} > 0$. A right decision costs nothing.

Predicting the likelier class is best only when the two costs are equal. Find the rule that is best
for any costs.

## Derive

The arguments are sympy symbols or sympy numbers. Return formulas in them.

1. `conditional_costs(eta, c_fp, c_fn)` returns a pair: the expected cost of predicting 1 for a
   patient with probability $\eta$, then the expected cost of predicting 0.
2. `threshold(c_fp, c_fn)` returns the value of $\eta$ at which the two decisions cost the same.

## Compute

Here the costs are plain numbers, and the arrays are numpy arrays of shape `(n,)`.

3. `decide(eta, c_fp, c_fn)` takes an array of probabilities and returns, for each, the decision
   with the smaller expected cost: an array of shape `(n,)`, of 0 and 1 or of booleans. At an exact
   tie either decision is right.
4. `average_cost(y, decisions, c_fp, c_fn)` takes the true labels and the decisions, both arrays of
   the integers 0 and 1, and returns the mean cost per row.

## Example

Let a miss cost four times as much as a false alarm: $c_{fp} = 1$ and $c_{fn} = 4$. At
$\eta = 0.3$ the conditional costs are `(0.7, 1.2)`, and the threshold is 0.2. So this patient is
called positive although negative is likelier.

Among ten such patients, three are ill. Treating all ten gets seven decisions wrong, at an average
cost of 0.7. Sending all home gets only three wrong, at an average cost of 1.2. The cheaper rule is
the less accurate one.
"""

import numpy as np
import sympy


def conditional_costs(
    eta: sympy.Expr, c_fp: sympy.Expr, c_fn: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """The expected cost of predicting 1, and that of predicting 0."""
    raise NotImplementedError


def threshold(c_fp: sympy.Expr, c_fn: sympy.Expr) -> sympy.Expr:
    """The probability at which both decisions cost the same."""
    raise NotImplementedError


def decide(eta: np.ndarray, c_fp: float, c_fn: float) -> np.ndarray:
    """The cheaper decision for each probability."""
    raise NotImplementedError


def average_cost(y: np.ndarray, decisions: np.ndarray, c_fp: float, c_fn: float) -> float:
    """The mean cost per row."""
    raise NotImplementedError
