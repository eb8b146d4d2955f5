"""Reading dates: one value, and what only a whole column can tell."""
