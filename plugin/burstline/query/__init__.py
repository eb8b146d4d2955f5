"""The query tree: its parser, and the compilers that need no engine."""
