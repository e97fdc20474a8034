r"""Whom should the hospital follow up?

Allow about 70 minutes.

Each of the three parts can be done alone, so you can stop for a break after task 2 or task 4. Go in
order: prepare the data (1 and 2), fit the model (3 and 4), then rank and judge (5 to 7). Leave task
7 until last, as it draws on both of the later parts.

A hospital has records of 40,000 admissions, each with 60 features. In 4,400 of them, or 11%, the
patient was readmitted within 30 days ($y = 1$). Nurses can follow up 200 patients a month, and each
patient has to be given a score on admission. The rule "never readmitted" is 89% accurate and helps
nobody, so you will build something that does help. All the data here are synthetic.

Arrays are numpy arrays, and `y` has shape `(n,)` and holds the integers 0 and 1.

## Prepare

1. `usable_features()` returns a list of the letters of all the columns that may be inputs. One or
   more may. The records hold every one of them, for every past admission.

   - **a.** The length of this stay.
   - **b.** The patient's number of admissions in the 365 days before this admission.
   - **c.** The medicines that the patient was taking, as listed on arrival.
   - **d.** The main diagnosis, as coded from the discharge summary.
   - **e.** The patient's number of admissions in this calendar year, from January to December.
   - **f.** The length of the patient's previous stay, or 0 if there was none.
2. `encode(train_numbers, train_wards, numbers, wards)` learns an encoding from the $n$ training
   rows alone, and applies it to $m$ other rows. The first two arguments have shapes `(n, d)` and
   `(n,)`, the others `(m, d)` and `(m,)`. Return an array of shape `(m, d + c)`.

   - First come the $d$ numeric columns, each less its training mean and divided by its training
     standard deviation (dividing by $n$, so `ddof=0`). If a column has the same value in every
     training row, subtract its mean and do not divide. In the checks, `np.std` of such a column is
     exactly 0.
   - A ward is an integer code. Next comes a 0/1 column for each of the $c$ wards seen in training,
     in increasing order of code. A ward that was not seen has 0 in all of them. Comparing
     `wards[:, None]` with `np.unique(train_wards)` makes all these columns at once.

## Fit

The model is $p(x) = 1 / (1 + e^{-z})$, the *sigmoid* of the log-odds $z = b + w \cdot x$. Its
coefficients form one array `theta` $= (b, w_1, \dots, w_d)$. `X` has shape `(n, d)`, with no column
of ones.

3. `sigmoid(z)` applies it to an array of shape `(n,)`. Log-odds may reach $\pm 1000$, where an
   exponential can overflow. Values within $10^{-7}$ of the truth are accepted, so 0 and 1 will do
   there. An overflow warning from numpy costs nothing, but a NaN or an exception fails.
4. `fit(X, y, penalty)` returns a `theta`, of shape `(d + 1,)`, that minimises the mean
   cross-entropy plus a penalty on the weights, but not on the intercept. With $p_i = p(x_i)$ and
   `penalty` $= \lambda$, between 0.05 and 1, that is

   $$-\frac{1}{n} \sum_i \big(y_i \ln p_i + (1 - y_i) \ln(1 - p_i)\big)
   + \frac{\lambda}{2} \sum_j w_j^2.$$

   Its derivative in $b$ is the mean of $p_i - y_i$, and its gradient in $w$ is
   `X.T @ (p - y) / n + penalty * w`. Start from zeros, and 1,000 times subtract 0.5 times the
   gradient: that is enough here, since the checks' columns are on a scale of about 1. Any other
   method is right if it brings the objective within $10^{-5}$ of its minimum.

## Rank and judge

5. `shortlist(theta, X, k)` returns the indices, from 0, of the $k$ rows with the highest $p(x)$,
   for $1 \le k \le n$. Any order is right, and so is any choice among tied rows. Rows count as
   tied if their $p(x)$ are within $10^{-9}$, as for log-odds of 40 and 50, which both give 1.0.
   So you may rank by $p(x)$ or by the log-odds $b + w \cdot x$.
6. `report(chosen, y)` takes an integer array of distinct row indices, which are predicted to be 1;
   all other rows are predicted to be 0. It returns the triple (accuracy, precision, recall), as
   fractions. *Precision* is the share of the chosen who were readmitted, or 0 if nobody is chosen.
   *Recall* is the share of the readmitted who were chosen; there is always at least one.
7. `formulation()` returns a list of the letters of the true statements. One or more are true.

   Probabilities are *calibrated* if, of the patients given any value $p$, a share $p$ return.
   - **a.** Predicting a probability lets the same model fill a list of any length.
   - **b.** A high precision at 200 shows that the model's probabilities are well calibrated.
   - **c.** A large $w_j$ shows that lowering feature $j$ would prevent readmissions.
   - **d.** For a standardised column, a clinician can read $w_j$ as the change in the model's
     log-odds
     $\ln(p / (1 - p))$ for one training standard deviation more, with the other columns fixed.
   - **e.** A list that is less accurate than "never readmitted" is necessarily of less use.
   - **f.** Expected cross-entropy is least when $p(x)$ is the true probability.
   - **g.** Precision at 200 moves only in jumps as `theta` changes, so gradient descent needs some
     other criterion to fit by.

## Example

Training rows with ages `[[50], [70]]` and wards `[7, 3]` encode new rows with ages `[[80], [60]]`
and wards `[7, 5]` as `[[2, 0, 1], [0, 0, 0]]`.

For `X = [[-1], [-1], [0], [1], [1]]`, `y = [0, 0, 0, 0, 1]` and $\lambda = 0.1$, the best `theta`
is about `[-1.59, 0.93]`. Its shortlist of two is rows 3 and 4, with the report `(0.8, 0.5, 1)`.

In a month of 2,000 admissions, 220 end in readmission. A list of 200 that finds 80 of them has
precision 0.4, recall 0.364 and accuracy 0.87. The empty list has the report `(0.89, 0, 0)`.
"""

import numpy as np


def usable_features() -> list[str]:
    """The letters of the columns that the model may use."""
    raise NotImplementedError


def encode(
    train_numbers: np.ndarray, train_wards: np.ndarray, numbers: np.ndarray, wards: np.ndarray
) -> np.ndarray:
    """The new rows, standardised and one-hot encoded as the training rows dictate."""
    raise NotImplementedError


def sigmoid(z: np.ndarray) -> np.ndarray:
    """The probability for each value of the log-odds, however large."""
    raise NotImplementedError


def fit(X: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """The coefficients of penalised logistic regression, intercept first."""
    raise NotImplementedError


def shortlist(theta: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """The indices of the k rows at the highest risk."""
    raise NotImplementedError


def report(chosen: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The accuracy, precision and recall of a list of patients."""
    raise NotImplementedError


def formulation() -> list[str]:
    """The letters of the true statements."""
    raise NotImplementedError
