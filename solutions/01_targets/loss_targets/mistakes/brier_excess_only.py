"""Your Brier risk is 0 when the report equals η. But the loss compares the report with Y, which is
0 or 1. Does even a perfect forecaster escape it?
"""


def brier_risk(q, eta):
    return (q - eta) ** 2
