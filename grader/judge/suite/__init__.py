"""A course's checks, as pytest collects and runs them, with their fixtures."""
