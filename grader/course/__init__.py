"""What is set: a course's settings, exercises and solutions, as they lie on disk."""
