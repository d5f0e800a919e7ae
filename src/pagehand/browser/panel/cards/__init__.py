"""The questions that the user answers: whether a call may run, or what the model wants to know."""
