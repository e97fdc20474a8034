r"""A lab: training error against true risk

Allow about 60 minutes.

Do tasks 1 to 3 first: they draw, fit and judge one training set. You can stop there for a break.
Tasks 4 and 5 then build the table from your fits, and task 6 needs their report.

A flexible model always looks good on the rows that it was fitted to. In a simulation you know the
truth, so you can also measure how each fit would do on new rows, and repeat the whole experiment
to see what happens on average. You will build such a lab and reproduce a table of its results.

The population has $X$ uniform on $(-1, 1)$ and $Y = m(X) + \xi$, where

$$m(x) = 1 + 2x + 0.5x^2$$

and the noise $\xi$ is normal, independent of $X$, with mean 0 and standard deviation 0.7.
One *replication* draws a training set and fits a polynomial $\hat g$ to it. The fit has

- a *training MSE*: its squared errors on its own $n$ rows, summed and divided by $n$;
- a *true risk*, its expected squared error on a new row: the mean of $(\hat g(x) - m(x))^2$
  over a grid, plus the noise variance 0.49. To make the grid, cut $[-1, 1]$ into 801 equal pieces
  and take the midpoint of each;
- an *optimism*: its true risk minus its training MSE.

The *Monte Carlo standard error* (MCSE) of a mean of $r$ values, one from each replication, is
their standard deviation (`ddof=1`) divided by $\sqrt r$.

## Build the lab

All arrays are numpy arrays of floats. You may use any of numpy's least-squares routines.
Work on whole arrays where you can, since the lab makes 600 fits.

1. `draw_sample(n, rng)` returns the pair `(x, y)`, each of shape `(n,)`: independent rows from the
   population. Take all randomness from the numpy generator `rng`, in any order.
2. `fit(x, y, degree)` returns the coefficients of the least-squares polynomial, *constant term
   first*: an array of shape `(degree + 1,)`. The degree may be 0, and `x` has more distinct values
   than the degree.
3. `target_risk(coefficients)` returns the true risk of a polynomial of any degree, given in that
   form.
4. `replicate(xs, ys, degree)` takes $r$ training sets as two arrays of shape `(r, n)`, so that
   `xs[i]` and `ys[i]` are one set. It fits each, and returns a pair of arrays of shape `(r,)`: the
   training MSEs, then the true risks.
5. `summarise(training, target)` takes such a pair, with $r \ge 2$, so `target` holds the true
   risks. It returns five numbers: the mean training MSE, the mean true risk and its MCSE, and the
   mean optimism and its MCSE.

## Example

For `x = [-1, 0, 1]` and `y = [0, 0, 3]`, the fit of degree 1 is `[1, 1.5]`. Its training MSE is
0.5, and its true risk is 0.62333 to five places. Two replications with `training = [0.5, 0.3]`
and `target = [0.6, 1.0]` have the summary `(0.4, 0.8, 0.2, 0.4, 0.3)`.

This table comes from 200 training sets of 50 rows, drawn in R. A public check gives your functions
those very sets. Sets from your own `draw_sample` will give other figures, and for degree 8 they may
be very different.

| degree | training MSE | true risk | MCSE | optimism | MCSE |
|---|---|---|---|---|---|
| 1 | 0.48989 | 0.53407 | 0.0016039 | 0.044178 | 0.0073334 |
| 2 | 0.46359 | 0.52189 | 0.0016984 | 0.058303 | 0.0070737 |
| 8 | 0.40349 | 0.84472 | 0.0778877 | 0.441230 | 0.0780512 |

## Explain

Once tasks 2 to 5 work, check your work and look at the figures in its feedback. They draw your
results, with a box plot of the 200 true risks of each degree.

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Look at the box plots in your feedback first.
   - **a.** About 95% of the fits of degree 8 have a true risk within two MCSEs of 0.84472.
   - **b.** On no training set can degree 8 have a higher training MSE than degree 2.
   - **c.** A fit whose training MSE is below 0.49 predicts new rows better than $m$ itself does.
   - **d.** With enough replications, the mean true risk of degree 2 would come down to 0.49.
   - **e.** Most fits of degree 8 have a lower true risk than the mean in the table.
   - **f.** Degree 8 has the highest true risk because its class holds nothing close to $m$.
"""

import numpy as np


def draw_sample(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The inputs and the outputs of n independent rows."""
    raise NotImplementedError


def fit(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """The coefficients of the least-squares polynomial, constant term first."""
    raise NotImplementedError


def target_risk(coefficients: np.ndarray) -> float:
    """The polynomial's expected squared error on a new row."""
    raise NotImplementedError


def replicate(xs: np.ndarray, ys: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """The training MSE and the true risk of the fit to each training set."""
    raise NotImplementedError


def summarise(training: np.ndarray, target: np.ndarray) -> tuple[float, float, float, float, float]:
    """One row of the table."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
