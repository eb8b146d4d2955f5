"""Draws any `Report` as a page, a picture or a notebook cell."""
