"""Fetches what the detector needs from an engine, and adds evidence to its bursts."""
