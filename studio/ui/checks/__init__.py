"""Saved checks, and the flags on tools whose API has changed."""
