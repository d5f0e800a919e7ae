"""What one tab knows of one conversation. `conversation.py` keeps its parts in step with the backend."""
