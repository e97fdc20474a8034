import numpy as np


def excess_risk(p, eta, decisions):
    # At each value of X, predicting 1 errs with probability 1 - eta, and predicting 0 with eta.
    errors = np.where(decisions == 1, 1 - eta, eta)
    return p @ (errors - np.minimum(eta, 1 - eta))


def recovery(estimates, margins, truth):
    covered = np.abs(estimates - truth) <= margins
    return estimates.mean() - truth, estimates.var(), covered.mean()


def regret(losses, actions):
    suffered = losses[np.arange(len(actions)), actions].sum()
    return suffered - losses.sum(axis=0).min()


def type_one_error(alpha, tests):
    # The most significant test rejects unless all of them fail to.
    return 1 - (1 - alpha) ** tests


def match_questions():
    return {"spam": "c", "poll": "b", "genes": "f", "scales": "a", "routes": "d", "assay": "g"}


def true_statements():
    # If the label is a fair coin, every rule is a best one and errs half of the time (e), and the
    # study may still report the best of 20 tests (a). One test fixed in advance is valid however
    # poor the rule (c). Margins can be too narrow around an unbiased estimate (b), the best fixed
    # action can lose some rounds (d), and no rule beats the best one (f). A comparator that may
    # switch can still choose not to (g).
    return ["c", "e", "g"]
