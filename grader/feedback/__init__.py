"""Explains a verdict: counterexamples, known mistakes, and what a student may see."""
