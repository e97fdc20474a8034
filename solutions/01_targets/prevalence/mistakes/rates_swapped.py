"""Sensitivity and specificity look swapped. Which of them describes the positives, whose share is
the prevalence?
"""


def risk(sensitivity, specificity, prevalence):
    return prevalence * (1 - specificity) + (1 - prevalence) * (1 - sensitivity)
