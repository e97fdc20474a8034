"""You count how often the rule differs from the best one. Does differing cost as much where the
label is nearly a coin toss as where it is nearly certain?
"""


def excess_risk(p, eta, decisions):
    return p @ (decisions != (eta > 0.5))
