"""Results on their way back to an LMS: filled-in gradebooks and feedback zips."""
