r"""Learning as a search through a class

Allow about 60 minutes.

Do tasks 1 to 4 first, in order; task 4 uses your gradient from task 2. You can stop there for a
break. Tasks 5 and 6 then build on task 3, and task 7 needs no code.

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

Work with `A = np.column_stack([np.ones(len(X)), X])`. The predictions are then `A @ theta`, and for
any `v` of shape `(n,)`, `A.T @ v` holds the sum over the rows of each column times `v`.

2. `gradient(theta, X, y)` returns the gradient of $\hat R$ at `theta`, of shape `(d + 1,)`. Derive
   it by hand.
3. `fit_linear(X, y)` returns the `theta` that minimises $\hat R$; in the checks there is only one.
   Setting the gradient to zero gives the *normal equations* $A^T A \theta = A^T y$. Solve them with
   `np.linalg.solve`, or use `np.linalg.lstsq(A, y)[0]`.
4. `descend(X, y, rate, steps)` starts from all zeros and, `steps` times, subtracts the gradient
   times the step size `rate`. It returns the last `theta`, whether or not that is near the minimum.

## Polynomials

Here there is one feature, `x`, with more distinct values than the degree. A polynomial is a linear
function of the columns `x[:, None] ** np.arange(1, degree + 1)`, so you can reuse `fit_linear`. In
the checks the degree is from 0 to 5, and every $x$, old or new, lies between $-2$ and 4. Either
numpy routine is then accurate enough.

5. `fit_polynomial(x, y, degree)` returns a *predictor*: a function that takes an array of new
   points, of shape `(m,)`, and returns the `(m,)` values of the best polynomial of at most that
   degree. Fit once, and then return an inner `def` or a `lambda` that uses the coefficients.
6. `training_risks(x, y, max_degree)` returns the empirical risk of the best polynomial for each
   degree from 0 to `max_degree`: shape `(max_degree + 1,)`. Each class contains the one before it,
   so these can never rise, even when `y` is pure noise.

## What a class assumes

7. `inductive_biases()` returns a dict that gives each of these four keys a different letter, as in
   `{"linear": "x", ...}`: the belief about a problem that would make that class the natural choice.

- `"linear"`: the linear functions above.
- `"tree"`: a few nested questions of the form "is $x_j > t$?", then a constant for each outcome.
- `"convolution"`: one short list of weights, slid along a signal to score each stretch of it.
- `"polynomial"`: polynomials of degree at most 3 in one feature.

The beliefs, of which two favour none of the four:

- **a.** A skipped heartbeat looks the same in the first minute of a recording as in the last.
- **b.** The outcome could depend on the inputs in any way at all, so nothing may be ruled out.
- **c.** With more fertiliser the harvest grows, gradually levels off, and then declines.
- **d.** Everybody pays the full fare, except people who are both over 65 and on a low income.
- **e.** Among these customers, knowing somebody's age tells you nothing about their income.
- **f.** Another bedroom is worth as much in a cottage as in a mansion, and so is another garage.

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
