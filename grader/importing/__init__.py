"""From an otter or nbgrader notebook to an ordinary exercise."""
