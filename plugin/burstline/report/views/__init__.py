"""One module for each command, which turns its record into a `Report`."""
