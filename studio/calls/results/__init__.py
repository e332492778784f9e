"""A reply becomes what the caller is told."""
