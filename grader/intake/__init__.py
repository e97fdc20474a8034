"""What was handed in: downloads, archives and notebooks, read into submissions."""
