"""Activity: every call of this workspace, from any process, as it ends."""
