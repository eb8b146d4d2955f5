"""`burstline watch`: repeat the analysis for many topics, save it, and alert once."""
