"""The chat panel. It is imported only when a page mounts it."""
