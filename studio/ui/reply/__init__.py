"""The reply, as a tree to pick fields from."""
