"""Attempts, verdicts and decisions, and the grade that follows from them."""
