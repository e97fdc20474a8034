"""`grader serve`: the site, the desk and the gradebook behind one address."""
