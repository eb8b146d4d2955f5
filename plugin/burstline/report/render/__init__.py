"""One module for each output format. Each renders any `Report`."""
