"""A module for each earlier format. It writes the present one, and nothing else knows of it."""
