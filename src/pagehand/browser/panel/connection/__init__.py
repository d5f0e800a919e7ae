"""Makes the controller that the panel draws, and remembers its conversation in the tab."""
