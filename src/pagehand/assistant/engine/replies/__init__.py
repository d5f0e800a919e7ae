"""Asking a model for each reply."""
