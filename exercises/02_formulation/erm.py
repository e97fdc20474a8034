r"""Learning as a search through a class

*Empirical risk minimisation* picks, from a class of hypotheses fixed in advance, one with the
smallest mean loss on the training sample. You will carry out that search in three classes. The
principle stays the same; what can be learnt depends on the class.

All arrays are numpy arrays. `X` has shape `(n, d)`, and `x` and `y` have shape `(n,)`.

## A finite class

1. `best_in_class(hypotheses, loss, X, y)` takes a list of functions. Each `h(X)` gives predictions
   for all the rows, and `loss(predictions, y)` gives the loss of each row. Return the index, from
   0, of a hypothesis with the smallest mean loss. At a tie any of the best is right.

## Linear functions

Now $h(x) = b + w \cdot x$. Its coefficients form one array `theta` $= (b, w_1, \dots, w_d)$ of
shape `(d + 1,)`, with the intercept first. `X` has no column of ones. From here on the empirical
risk is the mean squared error, with no factor of one half:

$$\hat R(\theta) = \frac{1}{n} \sum_{i=1}^{n} (b + w \cdot x_i - y_i)^2.$$

2. `gradient(theta, X, y)` returns the gradient of $\hat R$ at `theta`, of shape `(d + 1,)`. Derive
   it by hand.
3. `fit_linear(X, y)` returns the `theta` that minimises $\hat R$; there is only one. Setting the
   gradient to zero gives a linear system for it, the *normal equations*.
4. `descend(X, y, rate, steps)` starts from all zeros and, `steps` times, subtracts `rate` times the
   gradient. It returns the last `theta`, whether or not that is near the minimum yet.

## Polynomials

Here there is one feature, `x`, with more distinct values than the degree. The degree may be 0.

5. `fit_polynomial(x, y, degree)` returns a *predictor*: a function that takes an array of new
   points, of shape `(m,)`, and returns the `(m,)` values of the best polynomial of at most that
   degree.
6. `training_risks(x, y, max_degree)` returns the empirical risk of the best polynomial for each
   degree from 0 to `max_degree`: shape `(max_degree + 1,)`. Each class contains the one before it,
   so these can never rise, even when `y` is pure noise.

## What a class assumes

7. `inductive_biases()` returns a dict that gives each of these four keys one letter: the assumption
   that is built into that class.

- `"linear"`: the linear functions above.
- `"tree"`: a few nested questions of the form "is $x_j > t$?", then a constant for each outcome.
- `"convolution"`: one short list of weights, slid along a signal to score each stretch of it.
- `"polynomial"`: polynomials of degree at most 3 in one feature.

The assumptions, of which two belong to none of the four:

- **A.** A local pattern means the same wherever it occurs.
- **B.** Nothing is assumed: given enough rows, the class can match any target.
- **C.** The target is one smooth curve, which may bend but can turn only a few times.
- **D.** The target is flat within boxes, each cut out by splitting on one feature at a time.
- **E.** The features are statistically independent of one another.
- **F.** Effects add up: a unit of one feature is worth the same, whatever the features' values.

## Example

Take `x = [0, 1, 2, 3]`, `y = [1, 0, 3, 10]`, and `X` with `x` as its only column. Of the constant
rules 0, 2 and 4, the last is best under squared error: index 2.

At `theta = [0, 0]` the gradient is `[-7, -18]`, so one step at rate 0.1 reaches `[0.7, 1.8]`. Many
steps approach the best line, `theta = [-1, 3]`. The best quadratic passes through all four points
and predicts 21 at $x = 4$. The training risks for degrees 0 to 3 are `[15.25, 4, 0, 0]`.
"""

from collections.abc import Callable

import numpy as np


def best_in_class(hypotheses: list[Callable], loss: Callable, X: np.ndarray, y: np.ndarray) -> int:
    """The index of a hypothesis with the smallest empirical risk."""
    raise NotImplementedError


def gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of the mean squared error, intercept first."""
    raise NotImplementedError


def fit_linear(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The coefficients of the best linear function, intercept first."""
    raise NotImplementedError


def descend(X: np.ndarray, y: np.ndarray, rate: float, steps: int) -> np.ndarray:
    """The coefficients after so many steps of gradient descent from zero."""
    raise NotImplementedError


def fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> Callable[[np.ndarray], np.ndarray]:
    """The best polynomial, as a function that predicts at new points."""
    raise NotImplementedError


def training_risks(x: np.ndarray, y: np.ndarray, max_degree: int) -> np.ndarray:
    """The smallest mean squared error for each degree from 0 up."""
    raise NotImplementedError


def inductive_biases() -> dict[str, str]:
    """A letter for each of "linear", "tree", "convolution" and "polynomial"."""
    raise NotImplementedError
