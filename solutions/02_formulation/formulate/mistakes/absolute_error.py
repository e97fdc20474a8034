r"""That charges a spare loaf and a lost sale alike. What does each cost the chain?
"""

fit_cost = np.abs(predictions - test["sold"]).mean()
