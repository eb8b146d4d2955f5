"""The field values that explain a burst."""
