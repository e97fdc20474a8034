r"""What does a wrong prediction cost?

Allow about 30 minutes.

A *loss* $\ell(\hat y, y)$ puts a price on predicting $\hat y$ when the truth is $y$. It is the only
thing that tells a learning method what "good" means, and two losses can price the same error very
differently. You will write five common ones, and one function that scores a hypothesis under any.

Every loss takes the predictions first and the truths second, as numpy arrays with one entry or row
for each of $n$ cases. It returns the loss *of each case*: an array of shape `(n,)`, not an average.

## Predicting a number

`prediction` and `y` have shape `(n,)`, and may hold integers or floats. Write $r = \hat y - y$.

1. `squared(prediction, y)` returns $r^2$.
2. `absolute(prediction, y)` returns $|r|$.
3. `huber(prediction, y, delta)` is $r^2 / 2$ while $|r| \le \delta$, for a number $\delta > 0$.
   Further out, on either side, it leaves that parabola along its tangent line, so that neither its
   value nor its slope jumps at $r = \pm\delta$. Work out the straight parts yourself.

## Predicting one of K classes

`y` has shape `(n,)` and holds integers from 0 to $K - 1$, which are only names; some classes may
not occur. `probabilities` has shape `(n, K)`, with $K \ge 2$. Its row $i$ adds up to 1 and gives
the predicted probability of each class for case $i$.

4. `zero_one(probabilities, y)` is 0 where the class with the largest probability is the true one,
   and 1 elsewhere. Booleans will do. No row has a tie for the largest.
5. `cross_entropy(probabilities, y)` is minus the natural logarithm of the probability given to the
   true class. That probability is at least $10^{-6}$, but the others may be exactly 0. A prediction
   that is certain and right must cost 0, and not NaN.

## Scoring a hypothesis

6. `empirical_risk(loss, h, X, y)` returns one number: the mean loss of the hypothesis `h` on the
   sample. `X` has shape `(n, d)`. `h` is a function that takes the whole of `X` and returns the
   predictions for all its rows. `loss` is any function of (predictions, truths) that behaves as
   above; it need not be one of yours, nor treat too high and too low alike.

## Example

Take `prediction = [1, 2, 7, 0]` and `y = [2, 2, 3, 5]`. The squared losses are `[1, 0, 16, 25]` and
the absolute ones `[1, 0, 4, 5]`. With $\delta = 2$ the Huber losses are `[0.5, 0, 6, 8]`. Under a
loss that charges only for overshooting, by its size, the empirical risk is $4 / 4 = 1$.

Take `probabilities = [[0.4, 0.3, 0.3], [0.5, 0.25, 0.25], [0, 1, 0]]` and `y = [0, 2, 1]`. The
zero-one losses are `[0, 1, 0]` and the cross-entropies about `[0.916, 1.386, 0]`. The first and the
last case are both classified rightly, and only cross-entropy tells them apart.
"""

from collections.abc import Callable

import numpy as np


def squared(prediction: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The squared error of each case."""
    raise NotImplementedError


def absolute(prediction: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The absolute error of each case."""
    raise NotImplementedError


def huber(prediction: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    """The Huber loss of each case."""
    raise NotImplementedError


def zero_one(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each case, 1 if the likeliest class is the wrong one, and else 0."""
    raise NotImplementedError


def cross_entropy(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The cross-entropy of each case."""
    raise NotImplementedError


def empirical_risk(loss: Callable, h: Callable, X: np.ndarray, y: np.ndarray) -> float:
    """The mean loss of a hypothesis on a sample."""
    raise NotImplementedError
