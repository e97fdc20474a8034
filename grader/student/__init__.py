"""The loop of one student at their own machine: their work, their hints, their notebook."""
