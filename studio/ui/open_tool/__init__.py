"""A tool that is being edited, apart from how it is shown: its edits, file, keys and calls."""
