"""Speed, memory and calibration, each measured beside its baseline in one run."""
