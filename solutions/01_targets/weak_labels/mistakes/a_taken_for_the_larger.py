"""Your weights are right only when A has the larger prevalence. Should they change sign when the
two samples trade places?
"""


def risk_weights(share_a, share_b, prevalence):
    distance = abs(share_a - share_b)
    weight_a = -(prevalence * (1 - share_b) + (1 - prevalence) * share_b) / distance
    return weight_a, (prevalence * (1 - share_a) + (1 - prevalence) * share_a) / distance
