r"""What more data can buy

Allow about 50 minutes.

Your model predicts badly. Should you collect more rows, choose a richer class of models, or accept
the error? Each answer goes with one part of the risk, and you will watch all three parts as the
training set grows.

Let $m(x) = E[Y \mid X = x]$, and let $\hat g$ be a polynomial fitted by least squares. Its *class*
is the set of all polynomials of at most its degree. Let $g^*$ be the member of that class with the
lowest risk in the whole population: the one that minimises $E[(g(X) - m(X))^2]$. The expected
squared error of $\hat g$ on a new row, its *true risk*, is the sum of three terms:

- the *estimation error* $E[(\hat g(X) - g^*(X))^2]$;
- the *approximation error* $E[(g^*(X) - m(X))^2]$;
- the *noise* $E[(Y - m(X))^2]$.

Each mean is over a new row, with $\hat g$ fixed. The first also equals $R(\hat g) - R(g^*)$,
because $m - g^*$ is orthogonal to every polynomial of the class.

## Derive

Let $m(x) = a + bx + cx^2$, with $X$ uniform on $(-w, w)$ and $w > 0$, and take the class of
straight lines. The arguments are sympy symbols or sympy numbers. Return formulas in them.

1. `best_line(a, b, c, w)` returns the pair (intercept, slope) of $g^*$.
2. `approximation_error(a, b, c, w)` returns the approximation error. Find it by integration.

Let sympy do the algebra. With `x, u, v = sympy.symbols("x u v")`, the expectation of a formula `f`
is `sympy.integrate(f, (x, -w, w)) / (2 * w)`. Find the mean squared gap between $m$ and the line
$u + vx$, and call it `gap`. Then `sympy.solve([gap.diff(u), gap.diff(v)], [u, v])` returns a dict
with the best `u` and `v`. The arguments never hold a symbol named `x`, `u` or `v`, so these three
names are yours to use. Keep the two curves apart: $a$, $b$ and $c$ are the given coefficients of
$m$, while $u$ and $v$ are the intercept and the slope that you seek.

## Compute

Now take the population of the polynomial lab: $X$ is uniform on $(-1, 1)$, and $Y$ is
$m(X) = 1 + 2X + 0.5X^2$ plus independent normal noise with mean 0 and standard deviation 0.7.

For an expectation over $X$, average over the midpoints of 801 equal pieces of $[-1, 1]$, which are
`(2 * np.arange(801) + 1) / 801 - 1`. Exact integrals differ from these averages by less than 0.1%
(or 0.00001, for a term near 0), and the checks accept either.

Work in numpy, as sympy is too slow for hundreds of fits. `np.polynomial.polynomial` has
`polyfit(x, y, degree)` and `polyval(x, coefficients)`, both with the constant term first. To find
$g^*$ for any degree, fit the values of $m$ on the grid.

3. `split_risk(coefficients)` takes a fitted polynomial as a numpy array of shape `(degree + 1,)`,
   constant term first. The length alone fixes the class, and the degree may be anything from 0 to
   8. It returns the triple (estimation error, approximation error, noise).
4. `learning_curve(xs, ys, degree, sizes)` takes $r$ training sets as two numpy arrays of shape
   `(r, rows)`, so that `xs[i]` and `ys[i]` are one set, and a list of sample sizes. For each size
   $n$, fit the *first* $n$ rows of every set, split the risk of each fit, and average the $r$
   triples. Return an array of shape `(len(sizes), 3)`, in the order of `sizes`. Every size is
   above the degree and at most `rows`.

## Example

In the lab's population the best line has intercept $7/6$ and slope 2, and an approximation error
of $1/45$. The grid gives 0.02222205, which is right too wherever a number is asked for.

The line fitted to `x = [-1, 0, 1]` and `y = [0, 0, 3]` is `[1, 1.5]`, and its risk splits into
$(1/9, 1/45, 0.49)$. The same function as a quadratic, `[1, 1.5, 0]`, has the same risk, but the
split is $(2/15, 0, 0.49)$.

## Explain

A public check runs your learning curves from 50 to 3,200 rows. They are among the figures in your
feedback.

5. `true_statements()` returns the letters of the true statements about the lab's population, as a
   list such as `["x", "y"]`. One or more are true.
   - **a.** With enough rows, the mean true risk of degree 8, over training sets, is below the
     true risk of every line.
   - **b.** Degree 8 has a smaller approximation error than degree 2, since its class is larger.
   - **c.** The noise term shrinks as $n$ grows, since the errors of many rows average out.
   - **d.** If $X$ were uniform on $(-2, 2)$, with the same $m$, the best line would change.
   - **e.** However many rows it gets, a fitted line has a true risk above 0.51.
"""

import numpy as np
import sympy


def best_line(
    a: sympy.Expr, b: sympy.Expr, c: sympy.Expr, w: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """The intercept and the slope of the line with the lowest risk."""
    raise NotImplementedError


def approximation_error(a: sympy.Expr, b: sympy.Expr, c: sympy.Expr, w: sympy.Expr) -> sympy.Expr:
    """The mean squared distance between the best line and m."""
    raise NotImplementedError


def split_risk(coefficients: np.ndarray) -> tuple[float, float, float]:
    """The estimation error, the approximation error and the noise of one fit."""
    raise NotImplementedError


def learning_curve(xs: np.ndarray, ys: np.ndarray, degree: int, sizes: list[int]) -> np.ndarray:
    """The three terms at each sample size, averaged over the training sets."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
