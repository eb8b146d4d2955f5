"""Options, results and times: the records that every layer shares. No numpy, no I/O."""
