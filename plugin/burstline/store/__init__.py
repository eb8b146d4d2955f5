"""Saved results: in three indices on a cluster, or in SQLite beside the embedded engine."""
