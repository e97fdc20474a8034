r"""Two ways to be wrong: bias and variance

Allow about 50 minutes.

Fit the same kind of model to many training sets, and you get many different predictors. They can
all be wrong in the same way, or each in its own way, and the two faults need opposite remedies. You
will measure both, for a class of models whose size you can turn up and down.

Fix a point $x$, and write $m(x) = E[Y \mid X = x]$. The prediction $\hat h(x)$ is random because
the training set is. Its expected squared error on a new $Y$ is the sum of three terms:

- the *squared bias*: the square of the distance from the average prediction to $m(x)$;
- the *variance* of the prediction, from one training set to another;
- the *noise* $\mathrm{Var}(Y \mid X = x)$.

## Derive

1. `shrunk_mean_terms(w, mu, v, n)` takes sympy symbols or sympy numbers. There are no inputs here:
   the training set is $n$ independent values of $Y$, each with mean `mu` and variance `v`, and you
   predict a new one by $w$ times their average. Return the triple (squared bias, variance, noise)
   as formulas.

## Compute

A *step function* cuts $[0, 1)$ into `bins` equal intervals, each with its left end and without its
right end, and is constant on each. The least-squares fit predicts, in each bin, the mean of the
training $y$ whose $x$ lies in it. In a bin with no training rows, predict the mean of all the $y$
in that training set. All arrays are numpy arrays of floats. In the checks, a value lies on the edge
of a bin only where that edge is exact in floating point, such as 0.25.

2. `refit(xs, ys, bins, points)` takes $r$ training sets as two arrays of shape `(r, n)`, so that
   `xs[i]` and `ys[i]` are one set, and the points to predict at, of shape `(k,)`. Every $x$ and
   every point is in $[0, 1)$. Return an array of shape `(r, k)` whose row `i` holds the
   predictions of the step function fitted to set `i`.

The next two take such a table of `predictions`, from any model. `truth` holds $m$ at each point and
`noise` holds $\mathrm{Var}(Y \mid X = x)$ there; both have shape `(k,)`. Treat the $r$ fits as the
only ones possible, and equally likely, so that a variance divides by $r$ and not by $r - 1$. The
$k$ points are equally likely too.

3. `mean_risk(predictions, truth, noise)` returns the expected squared error on a new $Y$, averaged
   over the fits and the points. Compute it without the split, so that it can confirm the split.
4. `decompose(predictions, truth, noise)` returns the triple (squared bias, variance, noise), each
   worked out at every point and then averaged over the points.

## Example

With $w = 1/2$, `mu = 6`, `v = 8` and $n = 4$, the three terms are `(9, 0.5, 8)`.

Take `xs = [[0.1, 0.3, 0.8], [0.1, 0.2, 0.4]]` and `ys = [[0, 2, 7], [1, 2, 6]]`, with 2 bins and
`points = [0.25, 0.75]`. The second set has an empty bin, and the predictions are
`[[1, 7], [3, 3]]`. If `truth = [3, 2]` and `noise = [0.5, 1.5]`, the mean risk is 8.5, and it
splits into `(5, 2.5, 1)`.

## Explain

A public check runs an experiment with your functions. $X$ is uniform on $[0, 1)$, and $Y$ is
$\sin 5X$ plus independent normal noise with standard deviation 0.7. Each result comes from 40
training sets, at 64 evenly spaced points. The check tries 1 to 32 bins with 100 rows, then 2 bins
with 10 to 400 rows, and then 32 bins with 100 to 400 rows. All three are among the figures in
your feedback.

5. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Those on bins are about the population of that experiment.
   - **a.** With 2 bins, enough training rows would bring the squared bias as near 0 as you like.
   - **b.** With 32 bins and 100 rows, more rows would help mainly by lowering the variance.
   - **c.** Of two methods, the one with the smaller squared bias has the lower mean risk.
   - **d.** The variance term measures how much one fitted curve rises and falls with $x$.
   - **e.** More bins lower the noise term, since $Y$ varies less within a narrow bin.
   - **f.** With 100 rows, 8 bins have a lower mean risk than either 2 or 32.
"""

import numpy as np
import sympy


def shrunk_mean_terms(
    w: sympy.Expr, mu: sympy.Expr, v: sympy.Expr, n: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
    """The squared bias, the variance and the noise when w times the average is predicted."""
    raise NotImplementedError


def refit(xs: np.ndarray, ys: np.ndarray, bins: int, points: np.ndarray) -> np.ndarray:
    """The predictions at the points of the step function fitted to each training set."""
    raise NotImplementedError


def mean_risk(predictions: np.ndarray, truth: np.ndarray, noise: np.ndarray) -> float:
    """The expected squared error, averaged over the fits and the points."""
    raise NotImplementedError


def decompose(
    predictions: np.ndarray, truth: np.ndarray, noise: np.ndarray
) -> tuple[float, float, float]:
    """The squared bias, the variance and the noise, each averaged over the points."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
