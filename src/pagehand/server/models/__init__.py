"""Ready models for an assistant: from a base URL, or from one of pydantic-ai's."""
