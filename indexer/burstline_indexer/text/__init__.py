"""Text analysis: stemming, stop words, and the usual names of columns."""
