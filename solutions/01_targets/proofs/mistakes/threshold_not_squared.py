"""When you square one side of an event, what must happen to the other?"""

mean_bound = """
= P((R_hat - R)^2 >= epsilon)
<= E[(R_hat - R)^2]/epsilon
= sigma^2/(n epsilon)
"""
