r"""Show your working

Allow about 45 minutes.

A remembered formula is no argument. Here you derive four of this chapter's results, one step a
line, and the grader checks each line against the one before it. Each function returns its working
as text, in LaTeX or plainly typed, or else as a list of sympy formulas.

- In a chain of **expressions**, each must equal the one before. In a chain of **equations or
  inequalities**, each must hold exactly when the one before does.
- The first line must follow from the stated start. You may repeat the start, and need not.
- Any valid route will do, with at least one line on the way between the start and the result. A
  line that only dresses up one of those two is allowed, but shows none of the way.
- In parts 3 and 4, show at least one step that still has an expectation or a sum in it.
- Sound steps before a slip earn a part of the marks.

Use the names of the function's arguments. `E[...]` is the expectation. It is linear, and everything
that is not said to be random is a constant. A sum is `sum(L_i, i, 1, n)` or `\sum_{i=1}^n L_i`. In
sympy, write `sympy.Eq(a, b)` for an equation, `E(...)` and `sympy.Sum(L[i], (i, 1, n))`.

## Derive

1. `threshold_working(eta, c_fp, c_fn)`. Predicting 1 is cheaper when
   $c_{fp}(1 - \eta) < c_{fn}\,\eta$, where $0 < \eta < 1$ and both costs are positive. Start
   there, and end with `eta` alone on one side.
2. `weight_working(w, u, source, target, miss, alarm)`. A rule misses a share `miss` of the
   positives, and raises an alarm on a share `alarm` of the negatives. Each positive gets the weight
   `w` and each negative the weight `u`, so that the weighted risk at the prevalence `source` equals
   the risk at the prevalence `target`:

   ```python
   sympy.Eq(w * source * miss + u * (1 - source) * alarm, target * miss + (1 - target) * alarm)
   ```

   The four shares lie strictly between 0 and 1. The same must hold for a rule that never misses,
   which gives a fact that you may use: `u * (1 - source)` equals `1 - target`. Start from the
   equation, and end with `w` alone on one side, and only `source` and `target` on the other.
3. `decomposition_working(g, Y, m, v)`. Only $Y$ is random, with $E[Y] = m$ and
   $E[Y^2] = m^2 + v$. Start from $E[(g - Y)^2]$, and end with the sum of two terms, written in
   `g`, `m` and `v` alone: a square, and one that is free of `g`.
4. `unbiased_working(L, i, n, R)`. Given the training data the rule is fixed. Its losses `L[1]`,
   ..., `L[n]` on fresh test rows are random, each with mean `R`, the rule's risk. Start from the
   expected test risk, `E(sympy.Sum(L[i], (i, 1, n)) / n)`, and end with an expression in `R` alone.

## Example

To solve $2(x + 1) < x + 5$, you could write this, or return
`[2*x + 2 < x + 5, 2*x < x + 3, x < 3]`.

```python
return r'''
2x + 2 < x + 5
2x < x + 3
x < 3
'''
```

The last line alone has the right result and no working.
"""

import sympy

E = sympy.Function("E")


def threshold_working(eta: sympy.Symbol, c_fp: sympy.Symbol, c_fn: sympy.Symbol) -> str | list:
    """From the two expected costs to the threshold."""
    raise NotImplementedError


def weight_working(
    w: sympy.Symbol,
    u: sympy.Symbol,
    source: sympy.Symbol,
    target: sympy.Symbol,
    miss: sympy.Symbol,
    alarm: sympy.Symbol,
) -> str | list:
    """From the two risks to the weight of a positive."""
    raise NotImplementedError


def decomposition_working(
    g: sympy.Symbol, Y: sympy.Symbol, m: sympy.Symbol, v: sympy.Symbol
) -> str | list:
    """From the squared error to its two terms."""
    raise NotImplementedError


def unbiased_working(
    L: sympy.IndexedBase, i: sympy.Symbol, n: sympy.Symbol, R: sympy.Symbol
) -> str | list:
    """From the expected test risk to the risk."""
    raise NotImplementedError
