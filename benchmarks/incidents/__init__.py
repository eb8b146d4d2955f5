"""Planted incidents in logs, replayed through one watch file and through ElastAlert."""
