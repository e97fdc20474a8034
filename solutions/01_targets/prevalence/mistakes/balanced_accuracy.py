"""This is the balanced accuracy. What should the balanced error of a perfect classifier be?"""


def balanced_error(sensitivity, specificity):
    return (sensitivity + specificity) / 2
