"""Finds the rows of a grid that it does not draw, and edits its cells. A page downloads this when it needs either.

A grid is worked by its ARIA contract and by a user's events. No code here knows a library.
"""
