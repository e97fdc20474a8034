"""Runs student code. It imports nothing of the grader's but `wire`."""
