"""One object for each engine, which searches, loads and stores results."""
