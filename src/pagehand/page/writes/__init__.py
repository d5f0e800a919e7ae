"""The second gate. Markup says what a control seems to do, so this one judges what the page really sends.

`kinds.py` says which requests are writes, `traffic.py` holds them until they are judged, `asking.py` is the judge that
asks the user, and `report.py` says what became of each. `web/page/requests` is the other side.
"""
