"""JSON Schema validation that gives the same verdict on CPython and in a page."""

from pagehand._shared.schema.compiled import Schema, SchemaError, compile_schema, compile_schema_text

__all__ = ["Schema", "SchemaError", "compile_schema", "compile_schema_text"]
