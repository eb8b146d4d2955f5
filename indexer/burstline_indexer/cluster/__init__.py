"""Reaching a cluster: credentials, request signing and bulk requests."""
