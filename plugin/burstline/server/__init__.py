"""`burstline serve`: the HTTP API and the page, over the application layer."""
