r"""Two thousand ratings, or a hundred prompts?

Allow about 60 minutes.

Do the two derivations first, tasks 1 and 2, and then task 5 while they are fresh. You can stop
there for a break. Tasks 3 and 4 are numpy work, and need nothing from the others.

A language model answers 100 prompts, and each answer is rated 20 times. The table has 2,000 rows,
but ratings of the same prompt resemble each other, so it tells you far less than 2,000
independent rows would. Standard errors, splits and resampling must all follow the unit that was
really drawn.

## Derive

The arguments are sympy symbols or sympy numbers. Return formulas in them.

1. `design_effect(prompts, m, rho)` takes the number of prompts, the number `m` of ratings of each,
   and the correlation $\rho$, between 0 and 1, of any two ratings of one prompt. All ratings have
   the same variance, and those of different prompts are independent. Return a pair. First comes
   the *design effect*: the variance of the mean of all ratings, divided by what it would be if they
   were independent. Second comes the *effective number of rows*: how many independent ratings
   would give a mean of the same variance, not rounded.
2. `crossed_variance(var_prompt, var_rater, var_noise, prompts, raters)` takes three variances and
   two counts. Now every rater rates every prompt once, and rater $j$ gives prompt $i$ the rating
   $\mu + p_i + a_j + \xi_{ij}$. All the $p_i$, $a_j$ and $\xi_{ij}$ are independent, with mean 0
   and the variances `var_prompt`, `var_rater` and `var_noise`. Return a pair of variances of the
   mean rating: first when everything is drawn afresh; second when the $a_j$ are held fixed and only
   the prompts and the noise are drawn afresh. Resampling prompts alone keeps the same raters, so
   what it estimates is approximately the second.

## Compute

`prompt` and `ratings` are arrays of shape `(n,)`: row $i$ has the rating `ratings[i]`, and belongs
to the prompt with the integer label `prompt[i]`. Labels need not be consecutive, rows come in any
order, and prompts may have different numbers of rows. Take all randomness from `rng`, a
`numpy.random.Generator`, in any order that you like.

3. `split_by_prompt(prompt, n_test, rng)` picks `n_test` different prompts, every set of them being
   equally likely. It returns a boolean array of shape `(n,)` that is true on just their rows.
4. `bootstrap_means(prompt, ratings, replications, rng)` returns an array of shape
   `(replications,)`. For each entry, draw as many prompts as the data have, uniformly and with
   replacement. A prompt brings all its rows every time that it is drawn. The entry is the mean
   rating over all the rows brought.

Plain loops are fast enough. In the checks a split has at most 400 prompts and 1,400 rows, and a
bootstrap at most 8 prompts, 80 rows and 2,000 replications.

## Explain

5. You are handed such a table, and asked for a standard error and a test split. What matters
   for them? `true_statements()` returns the letters of the true statements, as a list such as
   `["x", "y"]`. One or more are true.

- **a.** The number of rows and their spread do not settle it: you must know which are correlated.
- **b.** You must know that the ratings are normal, or the design effect above does not hold.
- **c.** With 20 raters drawn afresh, and `var_rater` positive, the first crossed variance tends to
  0 as prompts are added.
- **d.** Even given the prompt labels, who rated what can change the right standard error.
- **e.** You must know the number of rows: above a thousand or so, resampling rows is accurate.
- **f.** The right split depends on whether you care about a new rating, prompt or rater.
- **g.** A split by prompt keeps related rows apart, so it also tests how you fare on new raters.

## Example

With 100 prompts, `m = 20` and $\rho = 0.3$, the design effect is 6.7, which leaves about 298.5
effective rows. With 100 prompts, 20 raters, and variances of 0.3, 0.2 and 0.5 for prompt, rater and
noise, the crossed variances are `(0.01325, 0.00325)`.

For `prompt = [7, 3, 7]` and `n_test = 1`, the split is `[True, False, True]` or
`[False, True, False]`. With `ratings = [1, 5, 3]`, a bootstrap mean is 2, 3 or 5, with the
probabilities 1/4, 1/2 and 1/4.
"""

import numpy as np
import sympy


def design_effect(
    prompts: sympy.Expr, m: sympy.Expr, rho: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """The design effect, and the effective number of rows."""
    raise NotImplementedError


def crossed_variance(
    var_prompt: sympy.Expr,
    var_rater: sympy.Expr,
    var_noise: sympy.Expr,
    prompts: sympy.Expr,
    raters: sympy.Expr,
) -> tuple[sympy.Expr, sympy.Expr]:
    """The variance of the mean rating with new raters, and with the same raters."""
    raise NotImplementedError


def split_by_prompt(prompt: np.ndarray, n_test: int, rng: np.random.Generator) -> np.ndarray:
    """Whether each row is in the test set."""
    raise NotImplementedError


def bootstrap_means(
    prompt: np.ndarray, ratings: np.ndarray, replications: int, rng: np.random.Generator
) -> np.ndarray:
    """The mean rating of each resample of whole prompts."""
    raise NotImplementedError


def true_statements() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
