"""Paths, transforms, jq and suggestions: what the model gets from a reply."""
