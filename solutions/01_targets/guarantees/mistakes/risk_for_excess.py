"""This is the rule's whole probability of error. Even the best rule errs when the label is
uncertain, and that part is not this rule's fault.
"""


def excess_risk(p, eta, decisions):
    return p @ np.where(decisions == 1, 1 - eta, eta)
