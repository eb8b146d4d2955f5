"""Search engines behind one protocol, `Snapshot`, with one package for each."""
