"""The messages and their steps, and the notices below them."""
