"""The embedded server, as the toolbar shows it."""
