"""What each view of a page has registered, and what it says of itself."""
