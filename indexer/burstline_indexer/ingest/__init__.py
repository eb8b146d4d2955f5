"""A load from start to end: its plan, each row's identity, and the summary."""
