"""Your second number is the mean squared error, which has the bias mixed in. Around which value
does a variance measure the scatter?
"""


def recovery(estimates, margins, truth):
    errors = estimates - truth
    return errors.mean(), np.mean(errors**2), np.mean(np.abs(errors) <= margins)
