r"""The error that no predictor can remove

Allow about 30 minutes.

Under squared error, a predictor $g$ has the risk $R(g) = E[(g(X) - Y)^2]$. Write
$m(x) = E[Y \mid X = x]$ for the conditional mean and $v(x) = \mathrm{Var}(Y \mid X = x)$ for the
conditional variance.

The risk splits in two. The *irreducible* error is the risk of the best predictor, which is $m$: it
is there whatever you predict. The *excess* risk is all that $g$ pays on top of that, and is the
predictor's fault. You will derive the split at one value of $X$, and then compute both terms for a
whole population.

## Derive

1. `conditional_risk(g, m, v)` takes sympy symbols or sympy numbers: the prediction, the conditional
   mean and the conditional variance at one value $x$. It returns $E[(g - Y)^2 \mid X = x]$ as a
   formula in them.

## Compute

The population is a table. `joint[i, j]` is $P(X = x_i, Y = y_j)$, where $y_j$ is `y_values[j]`, and
`g[i]` is the prediction at $x_i$. All are numpy arrays, of shapes `(k, l)`, `(l,)` and `(k,)`. The
whole table adds up to 1, and every row has positive mass, though single cells may be 0. These are
probabilities and not a sample, so no variance is divided by $n - 1$.

2. `conditional_mean(joint, y_values)` returns $m(x_i)$ for every row: an array of shape `(k,)`.
3. `population_risk(joint, y_values, g)` returns $R(g)$. Compute it from its definition, so that it
   can confirm the split.
4. `decompose(joint, y_values, g)` returns the pair (excess, irreducible). Your formula from task 1
   shows how to compute each directly, and they should add up to the risk.

## Example

Take `joint = [[0.1, 0.1, 0], [0.2, 0, 0.6]]`, `y_values = [0, 2, 4]` and `g = [3, 2]`. The rows
have mass 0.2 and 0.8, conditional means `[1, 3]` and conditional variances 1 and 3. At the first,
the conditional risk is 5. The risk is 4.2, of which 1.6 is excess and 2.6 is irreducible.
"""

import numpy as np
import sympy


def conditional_risk(g: sympy.Expr, m: sympy.Expr, v: sympy.Expr) -> sympy.Expr:
    """The expected squared error at one value of X."""
    raise NotImplementedError


def conditional_mean(joint: np.ndarray, y_values: np.ndarray) -> np.ndarray:
    """The mean of Y at each value of X."""
    raise NotImplementedError


def population_risk(joint: np.ndarray, y_values: np.ndarray, g: np.ndarray) -> float:
    """The expected squared error over the whole population."""
    raise NotImplementedError


def decompose(joint: np.ndarray, y_values: np.ndarray, g: np.ndarray) -> tuple[float, float]:
    """The excess risk, and the irreducible error."""
    raise NotImplementedError
