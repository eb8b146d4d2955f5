"""Measures the methods against labelled documents and dated events."""
