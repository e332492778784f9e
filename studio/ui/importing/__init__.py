"""The Import dialog, and files dropped on the window."""
