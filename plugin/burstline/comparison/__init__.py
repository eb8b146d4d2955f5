"""Several topics on one stream, and which of them burst first."""
