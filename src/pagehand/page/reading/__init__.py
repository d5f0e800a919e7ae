"""What the model is shown of a page: the outline, and the parts of it that a call asks for."""
