"""`fill_fields` as one step. How each kind of field takes a value is in `pagehand.page.fields`."""
