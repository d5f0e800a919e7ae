"""Runs a turn: asks the model, runs the host's tools, and writes the record."""
