"""A conversation's named tables: rows from files, pages and tools, which a model queries in place of retyping them.

`table.py` is the value, and `packing.py` the one form in which it is stored and sent. `reading/` makes a table of cells
as people write them, `query.py` runs a SELECT, and `export.py` writes a file. A page downloads each when it needs it.
"""

from pagehand.tables.table import Table, TableError, Tables

__all__ = ["Table", "TableError", "Tables"]
