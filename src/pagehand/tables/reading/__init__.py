"""Makes a table of cells as people write them. The rule: nothing is guessed or left out without a note that says so."""
