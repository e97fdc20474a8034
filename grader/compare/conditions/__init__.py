"""Comparing formulas in numbers alone, where some facts about them are given."""
