"""A site's `ModelAdmin` classes as tools. The rule: the assistant can do what its user could by hand, and no more.

    every tool   tools.py ─ visit.py, which passes the site's middleware and stands in for the user's browser
    reading      describe.py and find.py, with shown.py for what the user may see
    saving       save.py ─ edit.py (one record) ─ posting.py (one form) ─ related.py (a record by its name)
    the rest     undo.py, delete.py and actions.py, with records.py for locks and stored values

This package is not named `admin`, since Django imports that from every installed app.
"""

from pagehand.django.admin_tools.tools import AdminTools as AdminTools
