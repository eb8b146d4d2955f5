"""The embedded engine: tantivy on a folder, with no server."""
