"""The format of an article index, which the loader writes and the engines read."""
