"""A course author's tools: new, verify, release and the demo class."""
