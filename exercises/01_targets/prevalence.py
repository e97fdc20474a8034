r"""The same classifier in another population

Allow about 25 minutes.

A classifier has *sensitivity* $se = P(\hat Y = 1 \mid Y = 1)$ and *specificity*
$sp = P(\hat Y = 0 \mid Y = 0)$. Its *risk* is its probability of error, $P(\hat Y \ne Y)$.

It was tested at a hospital, and will be used in a population with another *prevalence*
$\pi = P(Y = 1)$. Assume that the distribution of $X$ within each class is the same in both places.
Then sensitivity and specificity carry over, but the risk need not. Every prevalence here lies
strictly between 0 and 1.

## Derive

The arguments are sympy symbols or sympy numbers. Return formulas in them.

1. `risk(sensitivity, specificity, prevalence)` returns the probability of error.
2. `balanced_error(sensitivity, specificity)` returns the plain mean of the two classes' error
   rates.
3. `class_weights(source, target)` takes two prevalences: that of the *source*, where the data came
   from, and then that of the *destination*, where the classifier will be used. It returns a pair:
   the weight of a positive row, then that of a negative row. The weights must make a weighted
   expectation over the source equal the plain expectation over the destination:
   $E_{source}[w(Y) f(X, Y)] = E_{destination}[f(X, Y)]$ for every $f$.

## Compute

4. `reweighted_risk(y, predicted, source, target)` estimates the risk at the destination from
   a source sample. `y` and `predicted` are arrays of shape `(n,)` that hold the integers 0 and 1,
   and the prevalences are plain numbers. Add up the weights of the misclassified rows, and divide
   by the number of rows $n$.

Use `source` as it is given, even if the sample's own share of positives differs from it. When the
two agree, the estimate equals `risk` at the sample's own error rates; otherwise it need not.

## Example

With $se = 0.8$ and $sp = 0.9$, the risk is 0.12 at $\pi = 0.2$ and 0.16 at $\pi = 0.6$. The
balanced error is 0.15 at both. Moving from 0.2 to 0.6, the class weights are `(3, 0.5)`. A sample
of 10 positives, 2 of them missed, and 40 negatives, 4 of them flagged, then has a reweighted risk
of 0.16.
"""

import numpy as np
import sympy


def risk(sensitivity: sympy.Expr, specificity: sympy.Expr, prevalence: sympy.Expr) -> sympy.Expr:
    """The probability of error in a population of this prevalence."""
    raise NotImplementedError


def balanced_error(sensitivity: sympy.Expr, specificity: sympy.Expr) -> sympy.Expr:
    """The mean of the two classes' error rates."""
    raise NotImplementedError


def class_weights(source: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The weight of a positive row, and that of a negative row."""
    raise NotImplementedError


def reweighted_risk(y: np.ndarray, predicted: np.ndarray, source: float, target: float) -> float:
    """An estimate of the risk at the destination."""
    raise NotImplementedError
