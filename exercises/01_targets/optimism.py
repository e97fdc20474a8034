r"""Why training error flatters

Allow about 45 minutes.

A rule that was chosen for doing well on a sample owes part of its score to that sample's luck. In
a small enough world you can list every possible sample, and measure this *optimism* exactly.

One observation is one of $k$ outcomes, numbered from 0. Outcome $j$ has the probability `p[j]`,
which is positive. There is a fixed class of $r$ rules, and `loss[g, j]` is the loss of rule $g$ on
outcome $j$. These are numpy arrays of shapes `(k,)` and `(r, k)`. A *sample* is a sequence of $n$
outcome numbers, drawn independently, so repeats are possible.

A rule's *true risk* $R(g)$ is its expected loss on a new observation. Its *training risk*
$\hat R(g)$ is its mean loss over the sample. The *fitted* rule $\hat g$ is the one with the lowest
training risk; if several tie, take any of them. With expectations taken over samples,

$$E[\hat R(\hat g)] \le \min_g R(g) \le E[R(\hat g)].$$

## Compute

1. `true_risks(p, loss)` returns $R(g)$ for every rule: an array of shape `(r,)`.
2. `fit(loss, sample)` takes a sample as an integer array of shape `(n,)`. It returns a pair: the
   row number of the fitted rule, and that rule's training risk.
3. `three_risks(p, loss, n)` returns the three terms of the inequality, from left to right. Compute
   them exactly, by going through the possible samples; there are at most a few hundred. A class
   may hold a single rule, which is then chosen before the sample is seen. Where rules tie, the
   third term depends on which you take, and every way of breaking ties is accepted.

## Construct

4. `unlucky_sample(p, loss, n)` returns a sample, as a list or array of $n$ outcome numbers, on
   which the fitted rule's training risk is strictly *above* its true risk. Any such sample will do.
   In the problems that you are given here, one exists, and no sample has a tie for the fitted rule.
   Rounding is no concern either: a plain `>` gives the right verdict.

## Explain

5. `true_statements()` returns the letters of the statements that hold for every `p`, `loss` and
   `n`, as a list such as `["x", "y"]`. One or more are true.

- **a.** On every sample, the fitted rule's training risk is at most its own true risk.
- **b.** On every sample, the fitted rule's true risk is at least $\min_g R(g)$.
- **c.** Adding a rule to the class cannot raise the expected true risk of the fitted rule.
- **d.** A rule that was fixed in advance has a training risk that averages to its true risk.
- **e.** If the class holds two rules with different true risks, the first inequality is strict.
- **f.** On every sample, the fitted rule's training risk is at most $\min_g R(g)$.
- **g.** Adding a rule to the class cannot raise the expected training risk of the fitted rule.

## Example

The outcome is a label $Y$ that is 1 with probability 0.3, so `p = [0.7, 0.3]`. The rules are
"always say 0" and "always say 1", and an error costs 1, so `loss = [[0, 1], [1, 0]]`. Their true
risks are `[0.3, 0.7]`. On the sample `[1, 0, 1, 1]`, `fit` returns `(1, 0.25)`. With $n = 3$, the
three risks are `(0.21, 0.3, 0.3864)`.
"""

import itertools

import numpy as np


def true_risks(p: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """Every rule's expected loss on a new observation."""
    raise NotImplementedError


def fit(loss: np.ndarray, sample: np.ndarray) -> tuple[int, float]:
    """The rule that does best on the sample, and its training risk."""
    raise NotImplementedError


def three_risks(p: np.ndarray, loss: np.ndarray, n: int) -> tuple[float, float, float]:
    """The expected training risk, the lowest true risk, and the fitted rule's expected risk."""
    raise NotImplementedError


def unlucky_sample(p: np.ndarray, loss: np.ndarray, n: int) -> np.ndarray:
    """A sample on which the fitted rule looks worse than it is."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
