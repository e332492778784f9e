"""This user's machine: the workspace folder, the keyring, state and history, and the demo API."""
