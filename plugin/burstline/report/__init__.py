"""Draws finished results: terminal, tables, charts and pages. It never searches."""
