r"""A new feature changes the target

Allow about 45 minutes.

A courier predicts lateness $Y$ from the route $X_1$, and has reached the irreducible error. Then
somebody starts to record the weather $X_2$. Find out when that helps, and by how much.

The loss is squared error. From features $X$, the best prediction, or *target*, is $E[Y \mid X]$,
and its risk $E[\mathrm{Var}(Y \mid X)]$ is the *irreducible error*. The *coarse* problem uses $X_1$
alone, and the *fine* one uses both features.

## Derive

1. `gain(p, m0, m1)` takes sympy symbols or sympy numbers, and returns a formula in them. Stay at
   one value of $X_1$. There $X_2$ is 1 with probability `p` and otherwise 0, and the mean of $Y$ is
   `m1` when $X_2 = 1$ and `m0` when $X_2 = 0$. By how much does the least expected squared error at
   this value of $X_1$ fall once you may look at $X_2$?

## Compute

`joint[i, j, k]` is the probability that $X_1 = i$, $X_2 = j$ and $Y$ is `y_values[k]`. These are
numpy arrays of shapes `(a, b, l)` and `(l,)`. The table adds up to 1, and every pair $(i, j)$ has
positive mass, though single cells may be 0. It is a population, so nothing is divided by $n - 1$.

2. `coarsen(joint)` returns the joint table of $X_1$ and $Y$, of shape `(a, l)`.
3. `targets(joint, y_values)` returns a pair of arrays: the coarse target, of shape `(a,)`, then the
   fine target, of shape `(a, b)`.
4. `irreducible_errors(joint, y_values)` returns a pair of numbers: coarse, then fine.

## Construct

5. `useless_alone(fall)` takes a number between 0.01 and 0.24. It returns a table of shape
   `(2, 2, 2)` that obeys the rules above, with `y_values = [0, 1]`. On its own $X_2$ must be
   useless: $E[Y \mid X_2 = 0] = E[Y \mid X_2 = 1]$. Yet the fine irreducible error must be lower
   than the coarse one by exactly `fall`. Any such table is right.

## Explain

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true.

- **a.** If $X_2$ changes the distribution of $Y$ given $X_1$, the irreducible error always
  falls.
- **b.** Whenever the two targets differ at some pair $(i, j)$, the irreducible error falls.
- **c.** A feature of pure noise, independent of the pair $(X_1, Y)$, can raise the irreducible
  error.
- **d.** The variance of $Y$ at a pair $(i, j)$ is never above its variance given only $X_1 = i$.
- **e.** A feature that predicts $Y$ well on its own can leave both the target and the irreducible
  error as they were.
- **f.** Dropping a feature that is independent of $Y$ always leaves the irreducible error as it
  was.

## Example

    joint = [[[0.1, 0.1, 0], [0, 0, 0.1]],
             [[0.05, 0.25, 0.05], [0, 0, 0.35]]]
    y_values = [0, 2, 4]

The coarse table is `[[0.1, 0.1, 0.1], [0.05, 0.25, 0.4]]`. The targets are `[2, 3]` and
`[[1, 4], [2, 4]]`, and the irreducible error falls from 1.9 to 0.6. At $X_1 = 0$, which has mass
0.3, `p` is 1/3, `m0` is 1, `m1` is 4, and the gain is 2.
"""

import numpy as np
import sympy


def gain(p: sympy.Expr, m0: sympy.Expr, m1: sympy.Expr) -> sympy.Expr:
    """The fall in the least expected squared error, at one value of X1."""
    raise NotImplementedError


def coarsen(joint: np.ndarray) -> np.ndarray:
    """The joint table of X1 and Y."""
    raise NotImplementedError


def targets(joint: np.ndarray, y_values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best predictions from X1 alone, and from both features."""
    raise NotImplementedError


def irreducible_errors(joint: np.ndarray, y_values: np.ndarray) -> tuple[float, float]:
    """The least risk from X1 alone, and from both features."""
    raise NotImplementedError


def useless_alone(fall: float) -> np.ndarray:
    """A population in which X2 helps only together with X1."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
