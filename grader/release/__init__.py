"""What leaves a course: handouts for students, and bundles for grading platforms."""
