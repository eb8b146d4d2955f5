"""Files to rows, with one module for each format."""
