"""A whole class: parallel judges, stored results, overrides and lateness."""
