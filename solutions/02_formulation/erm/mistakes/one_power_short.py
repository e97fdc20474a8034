"""Your polynomials stop one power short. How many coefficients does a quadratic have?"""


def fit_polynomial(x, y, degree):
    theta = np.linalg.lstsq(np.vander(x, degree), y)[0]
    return lambda new: np.vander(new, degree) @ theta
