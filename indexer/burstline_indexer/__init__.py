"""Files in, searchable articles out."""
