"""The Secrets dialog: what is kept, where it may go, and which tools use it."""
