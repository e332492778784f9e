"""A command's text becomes a request template, with the source span of every part."""
