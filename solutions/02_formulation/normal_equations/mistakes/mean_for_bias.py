"""This is the mean of the weights. What is a bias measured from?"""


def ridge_bias(X, beta, lam):
    return penalised_inverse(X, lam) * X.T * X * beta
