r"""The test set that was used twice

Allow about 60 minutes.

Start with tasks 3 and 4, which are short and need nothing from the others. You can stop there for a
break. Then do tasks 1 and 2, and use them to try out the statements of task 5.

Once a rule has been fitted, its error on fresh rows is an unbiased estimate of its risk. Try
several rules on those rows and report the best score, and that is no longer so: the winner won
partly by luck. You will measure the damage, and then build the procedure that avoids it.

## Measure

There are $k$ rules, already fitted. Rule $g$ gets a new row wrong with probability `errors[g]`,
its true risk; `errors` is an array of shape `(k,)` with values strictly between 0 and 1. Errors are
independent across rows and across rules, which is an idealisation: similar rules err together, and
then show less optimism. A rule's *test score* on $n$ rows, here just "score", is its test risk: the
fraction that it gets wrong. So the best score is the lowest.

1. `expected_best(errors, n)` returns the expected value of the best of the $k$ scores on $n$ test
   rows, exactly and without simulation. Let $M$ be the lowest *number* of wrong rows, and use
   $E[M] = P(M > 0) + P(M > 1) + \dots + P(M > n - 1)$. A rule with the true risk $R$ gets exactly
   $j$ rows wrong with probability `math.comb(n, j) * R**j * (1 - R)**(n - j)`.
2. `simulate(errors, n, replications, rng)` repeats an experiment independently: score every rule
   on $n$ rows, take the best as the winner (any of them at a tie), and score the winner again on
   $n$ fresh rows. It returns three arrays of shape `(replications,)`: the winner's number, counted
   from 0; its first, *reused* score; and its *fresh* score. You need no actual rows:
   `rng.binomial(n, R)` draws the number that a rule gets wrong.

## Repair

Give each job its own rows: *fit* the rules on some, *tune* (choose among the rules) on others, and
*assess* the choice on the rest.

3. `split(n_fit, n_tune, n_assess, rng)` takes three positive sizes, which add up to the number of
   rows. It returns three integer arrays of those sizes, in that order, which between them hold
   every row number (from 0) exactly once. The data may be sorted, so every such split must be
   equally likely. `rng.permutation(rows)` gives the row numbers in a random order.
4. `select_and_assess(losses, tune, assess)` takes an array of shape `(k, rows)`, where
   `losses[g, i]` is the loss of fitted rule $g$ on row $i$, and two of the arrays from a split. It
   returns a pair: the number of the rule with the lowest mean loss on the tuning rows, and that
   rule's mean loss on the assessment rows. Break ties in any way that ignores the assessment rows.

Take all randomness from `rng`, a `numpy.random.Generator`, in any order that you like.

Plain loops are fast enough. The checks have $k \le 20$ and $1 \le n \le 100$. A simulation has at
most 2,000 replications, and $k$ times $n$ times that number is at most 200,000. A split has at most
1,500 rows, and `losses` at most 300 entries.

## Explain

5. `true_statements()` returns the letters of the true statements, as a list such as `["x", "y"]`.
   One or more are true. The first two are about the rules of task 1, so you can try them out with a
   small $n$. In the others, all rows are drawn independently from one population.

- **a.** If no two true risks are equal, the expected best score is the lowest of them.
- **b.** One more rule lowers the expected best score, however slightly, even if its true risk is
  the highest of all.
- **c.** Given the fitting and tuning rows, the assessment is unbiased for the chosen rule's risk.
- **d.** The assessment is unbiased for the lowest true risk among all the rules that were tried.
- **e.** Going back to try other rules until the assessment looks good can bias the final report.

## Example

Two rules with true error 0.5, scored on 2 rows, have an expected best score of 0.3125. For 20 such
rules on 100 rows it is 0.40689, though all are guessing; the winner's fresh score averages 0.5.

With `losses = [[0, 0, 3, 3, 4, 6], [4, 4, 1, 3, 5, 3], [5, 5, 4, 2, 1, 1]]`, `tune = [2, 3]` and
`assess = [4, 5]`, `select_and_assess` returns `(1, 4.0)`.
"""

import math

import numpy as np


def expected_best(errors: np.ndarray, n: int) -> float:
    """The expected value of the lowest score on n test rows."""
    raise NotImplementedError


def simulate(
    errors: np.ndarray, n: int, replications: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each replication's winner, its reused score, and its fresh score."""
    raise NotImplementedError


def split(
    n_fit: int, n_tune: int, n_assess: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers of the fitting, the tuning and the assessment rows."""
    raise NotImplementedError


def select_and_assess(
    losses: np.ndarray, tune: np.ndarray, assess: np.ndarray
) -> tuple[int, float]:
    """The chosen rule, and an honest estimate of its risk."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
