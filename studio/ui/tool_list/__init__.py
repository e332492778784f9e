"""The workspace's tools, down the left of the window."""
