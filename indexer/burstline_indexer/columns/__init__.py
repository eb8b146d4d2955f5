"""Which columns of a table hold the time, the title, the text and the id."""
