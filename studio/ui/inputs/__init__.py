"""A tool's inputs: the form that tries them, and the editor of their schema."""
