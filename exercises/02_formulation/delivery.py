r"""A good metric can be a bad loss

Allow about 60 minutes.

Do tasks 1 to 3 first, which are about the hit rate. You can stop there for a break. Then do tasks 4
to 6 in order, as each prepares for the next, and use your fit to try out the statements of task 7.

A delivery firm tells each customer when their order will arrive, and judges itself by the *hit
rate*: the fraction of orders that arrive within 5 minutes of the prediction, early or late. That is
the promise that it advertises. You will find out what the hit rate fails to notice, and then
fit a model with another loss.

Times are in minutes. `predicted` and `actual` are numpy arrays of floats, of shape `(n,)`. An
order's error is $r = \text{predicted} - \text{actual}$. It is a *hit* if $|r| \le 5$, so that
exactly 5 counts, and else a *miss*.

## What the hit rate cannot see

1. `report(predicted, actual)` returns the pair (mean absolute error, hit rate as a fraction).
2. `flat_radius(predicted, actual)` returns the largest $\varepsilon \ge 0$ such that, if each
   prediction moves up or down by less than $\varepsilon$, no hit becomes a miss and no miss a hit.
   If any order is off by exactly 5, the slightest move can turn that hit into a miss, so return 0.
   Wherever the radius is positive, the hit rate's gradient is exactly zero.
3. `lookalikes(actual, hits, mae)` returns a pair of arrays of predictions, `(near, far)`, each with
   exactly `hits` hits. No prediction in `near` is off by more than 6 minutes, while `far` has the
   mean absolute error `mae`. Here $0 \le$ `hits` $< n$, `mae` $> 6$, and `actual` holds whole
   minutes, 10 or more. Any such pair is right, so long as no predicted time is negative. A simple
   one makes every hit exact, and within each array adds the same amount to every miss.

## A loss to fit with

For $\delta > 0$, the *Huber loss* of an error is $r^2 / 2$ while $|r| \le \delta$. Further out, on
either side, it follows the tangent of that parabola, so that neither its value nor its slope jumps.
If you have done `losses`, you can copy your formula from there.

4. `relative_charge(large, small, delta)` takes three positive numbers. It returns how many times as
   much an error of size `large` costs as one of size `small`: a triple, for squared error, absolute
   error and Huber loss.
5. `huber_slope(r, delta)` takes sympy symbols or sympy numbers, and returns the derivative of the
   Huber loss with respect to $r$, as one formula for every real $r$. You may use `sympy.Piecewise`,
   `Min`, `Max`, `Abs` and `sign`; Python's `if` cannot compare symbols.
6. `fit_huber(X, actual, delta)` fits the prediction $b + w \cdot x$ to the rows of `X`, which has
   shape `(n, d)` and no column of ones. It returns `theta` $= (b, w_1, \dots, w_d)$, of shape
   `(d + 1,)`, with a mean Huber loss within 0.0001 of the least possible. Any method is right.
   This one is enough here, since the checks' features are on a scale of about 1. Put a column of
   ones in front of `X` to make `A`, and start from zeros. Then, 1,000 times, find the Huber slopes
   `s` of the errors `A @ theta - actual`, and subtract the gradient `A.T @ s / n` times a step size
   of 0.5. Use numpy for the slopes here: sympy is too slow for a loop.

## Explain

7. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. Your functions can test them.
   - **a.** Where the hit rate's gradient is zero, no other coefficients have a higher hit rate.
   - **b.** Of two models, the one with the lower mean Huber loss can have the lower hit rate.
   - **c.** If the Huber fit is off by more than $\delta$ for an order, deleting it never
     changes the best coefficients.
   - **d.** If an order arrives more than $\delta$ later than the Huber fit predicts, delaying it by
     another hour leaves those coefficients the best.
   - **e.** The larger $\delta$ is, the less one very late order can move the Huber fit.

## Example

Take `actual = [20, 30, 40, 50]`. The predictions `[22, 27, 41, 56]` have the report `(3, 0.75)` and
a flat radius of 1. Change the last to 230 and the report is `(46.5, 0.75)`: the hit rate scores a
6-minute miss and a 3-hour miss alike.

Squared error goes to the other extreme, and charges a 40-minute error 400 times as much as a
2-minute one. With $\delta = 5$ the three relative charges are `(400, 20, 93.75)`, and the Huber
slope is 2 at $r = 2$ and $-5$ at $r = -40$.

With `X = [[-1], [-1], [-1], [1], [1], [1]]`, `actual = [19, 20, 21, 39, 40, 220]` and $\delta = 5$,
the best `theta` is `[31, 11]`. It predicts 20 and 42, and has five hits. Least squares would
predict 20 and about 100, and have three.
"""

import numpy as np
import sympy


def report(predicted: np.ndarray, actual: np.ndarray) -> tuple[float, float]:
    """The mean absolute error, and the fraction of orders within 5 minutes."""
    raise NotImplementedError


def flat_radius(predicted: np.ndarray, actual: np.ndarray) -> float:
    """How far the predictions can move before any order changes sides."""
    raise NotImplementedError


def lookalikes(actual: np.ndarray, hits: int, mae: float) -> tuple[np.ndarray, np.ndarray]:
    """Good predictions and bad ones, which the hit rate cannot tell apart."""
    raise NotImplementedError


def relative_charge(large: float, small: float, delta: float) -> tuple[float, float, float]:
    """The cost of one error over that of another: squared, absolute and Huber."""
    raise NotImplementedError


def huber_slope(r: sympy.Expr, delta: sympy.Expr) -> sympy.Expr:
    """The derivative of the Huber loss with respect to the error."""
    raise NotImplementedError


def fit_huber(X: np.ndarray, actual: np.ndarray, delta: float) -> np.ndarray:
    """The coefficients with the least mean Huber loss, intercept first."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
