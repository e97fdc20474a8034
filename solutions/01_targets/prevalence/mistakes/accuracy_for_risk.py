"""This is the probability of being right. Risk counts the errors."""


def risk(sensitivity, specificity, prevalence):
    return prevalence * sensitivity + (1 - prevalence) * specificity
