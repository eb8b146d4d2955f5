"""Writing articles to an index, with one module for each engine."""
