"""You return the probability that the decision is right. A risk counts the losses."""


def zero_one_risk(p, eta, decisions):
    return p @ np.where(decisions == 1, eta, 1 - eta)
