"""Lists of references, as RIS or BibTeX."""
