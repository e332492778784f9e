"""A tool's template, its arguments and its secrets become a request."""
