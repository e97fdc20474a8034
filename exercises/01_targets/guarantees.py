r"""Which guarantee answers which question?

Allow about 40 minutes.

"The method works" can mean that it predicts well, that it recovers a parameter, that it acts well
over time, or that it seldom reports an effect where there is none. Each claim has its own
yardstick. You will compute one of each, and then ask how much each one promises.

## Compute

1. `excess_risk(p, eta, decisions)` takes three arrays of shape `(k,)`. The feature $X$ takes its
   $i$th value with probability `p[i]`. There the label $Y$ is 1 with probability `eta[i]` and
   otherwise 0, and a rule predicts `decisions[i]`, the integer 0 or 1. Return the rule's
   probability of error, minus the lowest that any rule based on $X$ can have.
2. `recovery(estimates, margins, truth)` takes two arrays of shape `(r,)` and the true value of a
   parameter. A study has $r$ equally likely results. Result $i$ gives the estimate `estimates[i]`,
   and the interval that reaches `margins[i]` to either side of it, ends included. Return three
   numbers: the *bias* (the mean estimate minus the truth), the *variance* of the estimate, and the
   *coverage* (the probability that the interval holds the truth). The results are the whole
   distribution and not a sample, so divide by $r$.
3. `regret(losses, actions)` takes an array of shape `(rounds, k)`, where `losses[t, a]` is what
   action $a$ would have cost in round $t$, and an integer array of shape `(rounds,)` with the
   actions taken, numbered from 0. Return the total loss suffered, minus that of the comparator:
   the one action that, taken in every round, would have cost least. The result may be negative.

## Derive

4. `type_one_error(alpha, tests)` takes sympy symbols or sympy numbers, and returns a formula. You
   run `tests` independent tests, one or more, at a level $0 < \alpha < 1$. Every null hypothesis is
   true, so each test rejects with probability $\alpha$. You report only the most significant, as if
   it were the only one. Return its *type I error*, the probability that the reported test rejects,
   in closed form: with no `sympy.Sum`.

## Match and explain

5. `match_questions()` returns a dict that gives each of these six keys the letter of the quantity
   that answers its question, as in `{"spam": "x", ...}`.

- `"spam"`: On new mail, how much more often does our filter err than the best possible filter?
- `"poll"`: How often would our "give or take three points" take in the real level of support?
- `"genes"`: If no gene mattered, how often would our screen still announce a discovery?
- `"scales"`: Over many weighings, would these scales read too high on average?
- `"routes"`: How much time did our daily choices lose, against always taking the same best road?
- `"assay"`: How widely would repeated readings scatter, wherever they are centred?

The quantities are **(a)** bias, **(b)** coverage, **(c)** excess risk, **(d)** regret,
**(e)** training risk, **(f)** type I error and **(g)** variance.

6. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. A test is *valid* at level $\alpha$ if its type I error, counting all that
   was done to choose it, is at most $\alpha$. A *study* fits a rule to its data, and also reports a
   test of whether some feature is related to the label.

- **a.** If a study's rule has no excess risk, then its test must be valid.
- **b.** An estimator without bias gives intervals that cover the truth as often as they claim.
- **c.** A study can report a valid test, and yet predict far worse than the best rule does.
- **d.** A regret of zero means that the best action was taken in every single round.
- **e.** A rule can have no excess risk, and yet be wrong on half of all new cases.
- **f.** A rule that happens to suit its population can have a negative excess risk.
- **g.** Letting the comparator change its action in every round never lowers the regret.

## Example

With `p = [0.6, 0.4]` and `eta = [0.2, 0.8]`, the rule `[0, 0]` has an excess risk of 0.24, and the
rule `[0, 1]` has none. The best of 20 independent null tests at 0.05 has a type I error of 0.6415.

With `estimates = [1, 2, 4, 5]`, `margins = [2, 1, 3, 1]` and `truth = 2.5`, `recovery` returns
`(0.5, 2.5, 0.75)`. With `losses = [[1, 4], [5, 2], [0, 3]]` and `actions = [1, 0, 0]`, the regret
is 3.
"""

import numpy as np
import sympy


def excess_risk(p: np.ndarray, eta: np.ndarray, decisions: np.ndarray) -> float:
    """How much more often the rule errs than the best rule does."""
    raise NotImplementedError


def recovery(
    estimates: np.ndarray, margins: np.ndarray, truth: float
) -> tuple[float, float, float]:
    """The bias and the variance of the estimate, and the coverage of the interval."""
    raise NotImplementedError


def regret(losses: np.ndarray, actions: np.ndarray) -> float:
    """The total loss beyond that of the best fixed action."""
    raise NotImplementedError


def type_one_error(alpha: sympy.Expr, tests: sympy.Expr) -> sympy.Expr:
    """The probability that the most significant of several null tests rejects."""
    raise NotImplementedError


def match_questions() -> dict[str, str]:
    """For each question, the letter of the quantity that answers it."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
