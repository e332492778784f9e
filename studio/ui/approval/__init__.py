"""Ask first: the embedded server waits while the user looks at the request."""
