"""What the user is shown of a step: its card, the names on it, and the controls that it is about."""
