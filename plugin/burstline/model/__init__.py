"""The mathematics: arrays in, records out, no I/O."""
