from tests.keywords.conftest import labelled_index

__all__ = ["labelled_index"]
