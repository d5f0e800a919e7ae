"""All that a responder outside the engine may use of it. `assistant/agui` is one, and imports nothing else here."""

from pagehand.assistant._engine.attachments import with_files_described as with_files_described
from pagehand.assistant._engine.local_backend import ResponderBackend as ResponderBackend
from pagehand.assistant._engine.responder import Awaited as Awaited
from pagehand.assistant._engine.responder import Exchange as Exchange
from pagehand.assistant._engine.responder import Turn as Turn
from pagehand.assistant._engine.writer import RecordWriter as RecordWriter
