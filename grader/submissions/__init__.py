"""One student's files: archives, notebooks, and which file answers what."""
