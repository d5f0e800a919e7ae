"""One call of an action, from its arrival to its response."""
