"""The text field, and what the user has written or attached but not sent yet."""
