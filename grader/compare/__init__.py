"""What checks call: comparisons of numbers, formulas, choices and random output."""
