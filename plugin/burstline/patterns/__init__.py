"""The templates of log lines."""
