"""The browser's own services, behind the core's protocols: fetch, IndexedDB and WebMCP."""
