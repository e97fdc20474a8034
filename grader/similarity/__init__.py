"""Finding the work that is alike enough to deserve a look. Nothing here changes a mark."""
