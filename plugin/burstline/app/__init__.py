"""One function for each command: a backend and options in, a record out, nothing printed."""
