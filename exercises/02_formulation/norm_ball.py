r"""A class with a dial: weights in a ball

Allow about 60 minutes.

Do tasks 1 to 4 first, in order, as each builds on the ones before. You can stop there for a break.
Tasks 5 and 6 then connect the ball with a penalty, and tasks 7 and 8 need no new code.

With few rows, even logistic regression can fit too well. One remedy is to allow only weights of a
limited length. That gives a class for every limit, and you can turn the limit up and down.

The model gives $Y = 1$ the probability $p(x) = 1 / (1 + e^{-z})$, where $z = w \cdot x$ is the
*log-odds*. There is no intercept. The class holds every $w$ in the *ball* $\|w\| \le C$, where
$\|w\| = \sqrt{w_1^2 + \dots + w_d^2}$ and $C > 0$ is the `radius`. The *training risk* is the mean
cross-entropy, with $p_i = p(x_i)$:

$$\hat R(w) = -\frac{1}{n} \sum_i \big(y_i \ln p_i + (1 - y_i) \ln(1 - p_i)\big).$$

Arrays are numpy arrays. `X` and `w` hold floats and have shapes `(n, d)` and `(d,)`. `y` has shape
`(n,)` and holds the integers 0 and 1.

## Fit

1. `project(w, radius)` returns the point of the ball that is nearest to `w`, of shape `(d,)`. `w`
   may be anywhere, the origin included.
2. `risk_and_gradient(w, X, y)` returns a pair: $\hat R(w)$, and its gradient, of shape `(d,)`. The
   slope of one row's cross-entropy in its log-odds is $p_i - y_i$. Log-odds may reach $\pm 100$,
   where $p_i$ can round to 1, and the risk must still be right. `np.logaddexp(0, t)` computes
   $\ln(1 + e^t)$ safely.
3. `fit(X, y, radius)` returns a `w` in the ball whose training risk is within $10^{-5}$ of the
   least in the ball. Its length may exceed the radius by $10^{-6}$. Any method is right.
   *Projected gradient descent* is enough for the checks' data: start from zeros, and 1,000 times
   subtract the gradient (a step size of 1) and project the result onto the ball.
4. `training_risks(X, y, radii)` takes a list of radii, in any order. It returns the least training
   risk in each ball, to the same accuracy and in the same order: shape `(len(radii),)`.

## A ball or a penalty

The *penalised fit* minimises $\hat R(w) + \frac{\lambda}{2} \|w\|^2$ over all $w$, for a penalty
$\lambda \ge 0$. It is the point at which the gradient of that sum is zero. A ball *binds* if some
$w$ outside it has a lower training risk than every $w$ inside.

5. `matching_penalty(w, X, y)` is given the best `w` in some ball, to nine decimal places or more.
   It is not the origin. Return the $\lambda$ whose penalised fit is this same `w`, to within
   $10^{-6}$. The ball may or may not bind.
6. `two_rows(a, radius)` takes positive sympy symbols or sympy numbers. There is one feature, and
   the sample has two rows: $x = a$ with $y = 1$, and $x = -a$ with $y = 0$. Return a pair of
   formulas: the least training risk in the ball, then the matching penalty. Use `sympy.exp` and
   `sympy.log`.

## Example

With a radius of 2, `[3, -4]` is projected to `[1.2, -1.6]`, and `[1, 1]` stays where it is.

    X = [[2, 0], [2, 1], [-2, 0], [0, 1], [0, -1], [1, 0], [1, -1]]
    y = [1, 1, 0, 0, 1, 0, 1]

At `w = [1, -0.5]` the training risk is 0.41687 and the gradient is about `[-0.04186, 0.10787]`.

| radius | best `w` | training risk | matching penalty |
|---|---|---|---|
| 0.5 | `[0.439, -0.240]` | 0.51819 | 0.51928 |
| 1 | `[0.781, -0.624]` | 0.42090 | 0.14028 |
| 2 | `[1.268, -1.547]` | 0.34697 | 0.01261 |
| 4 | `[1.441, -1.949]` | 0.34195 | 0 |

With $a = 2$ and a radius of 1/2, `two_rows` gives about `(0.3133, 1.0758)`.

## Explain

A sample is *separable* if some $w$ gives every positive row positive log-odds, and every negative
row negative log-odds. Dropping the example's sixth row makes it so. A public check draws your
training risks with and without that row. They are among the figures in your feedback.

7. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. "Always" means for every sample and every radius.
   - **a.** A larger ball always has a least training risk that is as low or lower.
   - **b.** The fit in a larger ball always has a risk on new rows that is as low or lower.
   - **c.** The best `w` always has a length equal to the radius.
   - **d.** Where $\hat R$ has a minimum over all $w$, projecting it always gives the best `w` in
     the ball.
   - **e.** On a separable sample every ball binds, however large.
   - **f.** Recording a feature in centimetres and not in metres always leaves the fitted
     probabilities as they were.
8. A clinic has 150 labelled patients and 12 standardised features, and its doctors must be able to
   see what drives a prediction. You try this model before *gradient boosting*, which adds up
   hundreds of small trees. `first_model()` returns a list of the letters of the sound reasons. One
   or more are sound.
   - **a.** The fits of a small class vary less between samples, which counts most when rows are
     few.
   - **b.** Whatever the population, boosting would have the higher risk on new patients.
   - **c.** The weights show what would happen to a patient if a doctor changed a feature.
   - **d.** One number for each feature says how it moves the model's log-odds, for every patient.
   - **e.** The ball sets the weights of useless features to exactly 0, so fewer need be read.
"""

import numpy as np
import sympy


def project(w: np.ndarray, radius: float) -> np.ndarray:
    """The nearest point of the ball."""
    raise NotImplementedError


def risk_and_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cross-entropy at w, and its gradient."""
    raise NotImplementedError


def fit(X: np.ndarray, y: np.ndarray, radius: float) -> np.ndarray:
    """The weights with the least training risk in the ball."""
    raise NotImplementedError


def training_risks(X: np.ndarray, y: np.ndarray, radii: list[float]) -> np.ndarray:
    """The least training risk for each radius."""
    raise NotImplementedError


def matching_penalty(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The penalty that leads to the same weights as the ball did."""
    raise NotImplementedError


def two_rows(a: sympy.Expr, radius: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The least training risk and the matching penalty, on a separable sample of two rows."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError


def first_model() -> list[str]:
    """The letters of the sound reasons."""
    raise NotImplementedError
