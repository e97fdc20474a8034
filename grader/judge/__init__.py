"""Where marks are decided: pytest, with a proxy in place of the student's module."""
