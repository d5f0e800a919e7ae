"""The one way from a model's call to its effect, for actions and tools alike."""
