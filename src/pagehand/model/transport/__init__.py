"""What the transports of all providers share: the prompt, the HTTP exchange, and the pieces of a streamed reply."""
