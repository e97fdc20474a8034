def risk(sensitivity, specificity, prevalence):
    return 1 - specificity + prevalence * (specificity - sensitivity)


def balanced_error(sensitivity, specificity):
    return risk(sensitivity, specificity, 0.5)


def class_weights(source, target):
    return [target / source, 1 + (source - target) / (1 - source)]


def reweighted_risk(y, predicted, source, target):
    positive, negative = class_weights(source, target)
    misses, false_alarms = (y > predicted).sum(), (y < predicted).sum()
    return (positive * misses + negative * false_alarms) / len(y)
