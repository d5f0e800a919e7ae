"""The files that a user attaches to a message."""
