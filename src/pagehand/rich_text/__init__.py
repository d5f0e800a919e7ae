"""Changes a rich-text document by as few edits as will do, so that what was not asked for is never touched.

`merging.py` works out the document that is wanted. `edits.py` gives the next edit toward it, from what the editor shows
after the last one, since no two editors treat a paste alike. A page downloads this only when it first fills an editor.
"""

from pagehand.rich_text.document import Block, Char, Document, WouldLose, is_same_document
from pagehand.rich_text.edits import Edit, next_edits
from pagehand.rich_text.merging import merged, with_text_replaced

__all__ = [
    "Block",
    "Char",
    "Document",
    "Edit",
    "WouldLose",
    "is_same_document",
    "merged",
    "next_edits",
    "with_text_replaced",
]
