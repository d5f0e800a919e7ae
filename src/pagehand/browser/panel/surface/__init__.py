"""The frame of the panel, with its header and the past conversations."""
