"""How a check reaches the student's code: workers, messages and stand-ins."""
