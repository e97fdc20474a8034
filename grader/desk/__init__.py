"""The marking desk: a local web app in which staff mark written answers and settle reviews."""
