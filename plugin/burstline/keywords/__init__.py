"""A topic's query, made of the words of highest tf-idf in its documents."""
