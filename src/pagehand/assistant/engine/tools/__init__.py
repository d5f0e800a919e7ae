"""The host's own tools, and how a call of one passes the gate."""
