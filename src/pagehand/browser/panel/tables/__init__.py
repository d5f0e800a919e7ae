"""Tables in the panel. Await `load_part("tables")` before importing this."""
