"""The action `read_table`: every row of a table, a grid or a list of cards, with no row passing through the model.

A page downloads this only when the action is called.
"""
