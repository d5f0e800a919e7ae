"""What a tab does. Each of `commands.py` starts a `loop.py`, which follows the table in `moves.py`."""
