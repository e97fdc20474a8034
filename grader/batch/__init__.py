"""A class's run, from a download to the gradebook and its views, spread over the cores."""
