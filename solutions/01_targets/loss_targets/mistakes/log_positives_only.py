"""Your log risk is least for a report of 1, whatever η is. What does the forecaster pay when Y
turns out to be 0?
"""


def log_risk(q, eta):
    return -eta * sympy.log(q)
