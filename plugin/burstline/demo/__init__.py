"""A generated news stream with planted stories, and the tour that `burstline demo` gives of it."""
