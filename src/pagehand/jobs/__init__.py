"""Jobs: many page steps, for many rows, under one yes. A page downloads this package only when it runs one.

`steps.py` reads what the model asked for, and `card.py` puts that to the user. `job.py` goes through the rows and
`row.py` through the steps of one, both writing down in `ledger.py` how far they have got. `targets.py` finds controls.
"""
