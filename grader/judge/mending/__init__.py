"""The search for one small edit that makes a wrong answer pass."""
