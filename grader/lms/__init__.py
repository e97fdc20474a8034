"""Learning platforms, in both directions: downloads in, marks and feedback out."""
