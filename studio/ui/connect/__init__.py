"""The Connect dialog: from a workspace to an agent that uses it."""
