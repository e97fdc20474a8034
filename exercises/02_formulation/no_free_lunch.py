r"""Data alone say nothing about new points

Allow about 45 minutes.

Choosing a hypothesis space means ruling functions out before seeing any data. Why not play safe
and allow them all? On a small, finite input space you can list every function, and see exactly what
is then left of learning.

The inputs are the points $0, \dots, N - 1$ and the labels are $0, \dots, K - 1$, with $K \ge 2$. A
function `h` is a *table*: an integer array of shape `(N,)`, whose entry `h[i]` is its label for
point $i$. There are $K^N$ of them. A sample is two integer numpy arrays of shape `(n,)`: distinct
points `x`, in any order, and their labels `y`. A function *fits* the sample if `h[x[i]] == y[i]`
for every $i$. The other $N - n$ points are *off the sample*. Lists will do for the arrays that you
return.

## Many functions fit

In this part $0 \le n \le N$.

1. `rivals(N, K, x, y)` returns a pair of tables that both fit the sample, and that disagree with
   each other at every point off it. Any such pair is right.
2. `count_fitting(N, K, n)` takes sympy symbols or sympy integers, and returns a formula for the
   number of functions that fit a sample of $n$ points.
3. `all_fitting(N, K, x, y)` returns every function that fits, each once and in any order: an array
   with one table in each row. With an empty sample it lists all the functions.

## Judging a learner

A *learner* is a function: `learner(x, y)` takes a sample and returns a table, as a numpy array. You
may give it arrays or lists. It always gives the same table for the same sample, and it need not fit
the sample. The *target* is the true function, which supplies the labels. The *off-sample error* is
the fraction of the points off the sample at which the learner's table differs from the target. In
this part $1 \le n < N$.

4. `off_sample_errors(learner, targets, x)` takes an array of shape `(m, N)`, with one target in
   each row. For each target it trains the learner on that target's labels at `x`, and measures the
   off-sample error. It returns an array of shape `(m,)`.
5. `nemesis(learner, N, K, x, y)` returns a target that fits the sample, and on which the learner
   has an off-sample error of 1. Any such table is right.

## Explain

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Take $K = 2$ and $N = 100$, and let `x` be a fixed set of 10 points, except
   in b. "Error" always means the off-sample error.
   - **a.** A learner with an error below 1/2 on some target has an error above 1/2 on some other.
   - **b.** With 90 points in `x`, some learner's error averages below 1/2 over all targets.
   - **c.** Over just the targets whose table changes label at most once from left to right, no
     learner's error averages below 1/2.
   - **d.** A majority vote among all the functions that fit is tied at every point off the sample.
   - **e.** Train several learners on part of the sample, and use the one that does best on the rest
     of it. This can bring the average error over all targets below 1/2.
   - **f.** On any one target, all learners have the same error.

## Example

Take $N = 4$, $K = 2$, `x = [3, 0]` and `y = [1, 0]`. Of the 16 functions, 4 fit. With $N = 5$,
$K = 3$ and two labelled points, 27 of the 243 fit.

Go back to the first sample, and let the learner copy the label of the nearest sampled point. It
returns `[0, 0, 1, 1]`. Its off-sample error is 0 for the target `[0, 0, 1, 1]` and 0.5 for the
target `[0, 1, 1, 1]`. Averaged over all 16 targets it is exactly 1/2.
"""

import itertools
from collections.abc import Callable

import numpy as np
import sympy


def rivals(N: int, K: int, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two functions that fit the sample and agree nowhere else."""
    raise NotImplementedError


def count_fitting(N: sympy.Expr, K: sympy.Expr, n: sympy.Expr) -> sympy.Expr:
    """The number of functions that fit n distinct labelled points."""
    raise NotImplementedError


def all_fitting(N: int, K: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every function that fits the sample, one in each row."""
    raise NotImplementedError


def off_sample_errors(learner: Callable, targets: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The learner's error on the unseen points, for each target."""
    raise NotImplementedError


def nemesis(learner: Callable, N: int, K: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A target that fits the sample, and on which the learner gets every other point wrong."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
