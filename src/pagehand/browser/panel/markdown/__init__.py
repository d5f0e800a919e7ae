"""The text of a reply. `tree.py` parses it, and `prose.py` draws it as it arrives."""
