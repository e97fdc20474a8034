"""The variance reaches that value only for one risk. For the others, is it equal or less?"""

rate_bound = """
= R(1 - R)/(n epsilon^2)
= 1/(4 n epsilon^2)
"""
