r"""Least squares and ridge, in matrix form

Allow about 60 minutes.

Stack the $n$ rows of a sample in a matrix $X$ with $p$ columns, and their outcomes in a column $y$.
With a column $w$ of $p$ weights, all the predictions together are $Xw$. An intercept is just a
column of ones in $X$. The mean squared error is

$$\hat R(w) = \frac{1}{n} \|Xw - y\|^2 = \frac{1}{n} (Xw - y)^\top (Xw - y).$$

A *gradient* is a column, with one partial derivative for each weight. Two rules are enough here:
for a column $c$ and a symmetric matrix $A$, the gradient of $c^\top w$ is $c$, and that of
$w^\top A w$ is $2Aw$.

## Derive

Return each formula as text, in the names of its function's arguments, or as a sympy expression.

| For | Type | Or in sympy |
|---|---|---|
| $A^\top B$ | `A'B` or `A^T B` | `A.T * B` |
| $A^{-1}$ | `A^-1` | `A.inv()` |
| The identity | `I` | `sympy.Identity(X.cols)`, or `X.rows` for the larger one |
| $\lambda$ | `lambda` or `lam` | `lam` |
| $e^{a^\top b}$ | `exp(a'b)` | `sympy.exp(sympy.Trace(a.T * b))` |

1. `gradient(X, y, w, n)` is the gradient of $\hat R(w)$.
2. `normal_working(X, y, w, n)` is working, with one equation a line. Start where that gradient is
   0, pass through the *normal equations*, and end with `w` alone on one side. Take $X^\top X$ to be
   invertible. In sympy, return a list of `sympy.Eq`, with `sympy.ZeroMatrix(X.cols, 1)` for 0.
3. `ridge(X, y, lam)` is the $w$ that minimises
   $\|Xw - y\|^2 + \lambda \|w\|^2$, for $\lambda > 0$. There is no $1/n$ and no
   $1/2$ here. Call it $\hat w$.
4. Let $X$ be fixed, and $y = X\beta + \varepsilon$, where the noise $\varepsilon$ has the mean 0
   and the covariance matrix $\sigma^2 I$. `ridge_bias(X, beta, lam)` is $E[\hat w] - \beta$.
5. `ridge_covariance(X, sigma, lam)` is the covariance matrix of $\hat w$. If a column $z$ has the
   covariance matrix $V$, then $Az$ has $A V A^\top$.
6. `logistic_gradient(x, y, w)` is about one row, whose features are the column $x$ and whose label
   $y$ is 0 or 1. The model gives the label 1 the probability $q = 1/(1 + e^{-w^\top x})$, and pays
   the cross-entropy $-y \ln q - (1 - y) \ln(1 - q)$. Return its gradient, without $q$.

## Compute

Here `X` is a numpy array of shape `(n, p)`, and a column is a flat array.

7. `fit_ridge(X, y, lam)` returns $\hat w$, of shape `(p,)`. It must also work for $\lambda = 0$
   where $X^\top X$ is invertible, and for more columns than rows where $\lambda > 0$.
8. `ridge_error(X, beta, sigma, lam)` returns a pair of numbers: the squared length of the bias, and
   the sum of the weights' variances. Together they make $E[\|\hat w - \beta\|^2]$.

## Example

Let $X$ have the rows $(1, 0)$, $(1, 1)$ and $(1, 2)$, and $y = (1, 3, 2)$. Least squares gives
$w = (1.5, 0.5)$, and ridge with $\lambda = 1$ gives $(1, 2/3)$. With $\beta = (1, 2)$ and
$\sigma = 2$, the squared bias is 1/9 and the variances add up to about 1.42. Without the penalty
they are 0 and about 5.33, so a little bias has saved much variance.
"""

import numpy as np
import sympy

Formula = str | sympy.Expr


def gradient(X, y, w, n) -> Formula:
    """Of the mean squared error."""
    raise NotImplementedError


def normal_working(X, y, w, n) -> str | list:
    """From a gradient of zero to w."""
    raise NotImplementedError


def ridge(X, y, lam) -> Formula:
    """The weights with the least penalised error."""
    raise NotImplementedError


def ridge_bias(X, beta, lam) -> Formula:
    """Their mean, less beta."""
    raise NotImplementedError


def ridge_covariance(X, sigma, lam) -> Formula:
    """Their covariance matrix."""
    raise NotImplementedError


def logistic_gradient(x, y, w) -> Formula:
    """Of one row's cross-entropy."""
    raise NotImplementedError


def fit_ridge(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The ridge weights."""
    raise NotImplementedError


def ridge_error(X: np.ndarray, beta: np.ndarray, sigma: float, lam: float) -> tuple[float, float]:
    """The squared bias, and the total variance."""
    raise NotImplementedError
