"""Publishing to a host, and its catalogue."""
