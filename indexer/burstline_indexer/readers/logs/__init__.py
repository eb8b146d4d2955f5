"""Plain logs: syslog, access logs, logfmt, and any lines that start with a time."""
