"""The text field, and what the user has written but not sent yet."""
