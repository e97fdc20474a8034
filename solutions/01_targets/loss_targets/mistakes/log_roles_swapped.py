"""The report and the truth have changed places. Which of them decides how often each outcome
happens, and which is scored when it does?
"""


def log_risk(q, eta):
    return -q * sympy.log(eta) - (1 - q) * sympy.log(1 - eta)
