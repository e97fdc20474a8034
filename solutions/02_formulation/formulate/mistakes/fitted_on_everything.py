r"""The fit has seen the held-out shops, so its cost there no longer speaks for a new shop.
"""

predictions = design(test) @ np.linalg.lstsq(design(data), data["sold"], rcond=None)[0]
