"""Where student code runs. Nothing here imports the judge, the course or the reports."""
