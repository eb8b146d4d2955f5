"""Checks a set-up from the connection to the alert targets. It writes nothing."""
