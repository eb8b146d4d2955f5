"""Speed, memory and accuracy, each measured beside its baseline in one run."""
