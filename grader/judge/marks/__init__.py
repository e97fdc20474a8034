"""From the runs of the checks to a mark for each. No other part of the grader sets one."""
