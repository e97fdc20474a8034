"""Starts, confines, times and tests the workers that run student code."""
