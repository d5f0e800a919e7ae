"""Small modules that every layer uses. None of this is public."""
