"""Registers the fixtures of the support package for every test."""

pytest_plugins = [
    f"tests.support.{name}"
    for name in (
        "sites",
        "indices",
        "corpora",
        "browser",
        "exploring",
        "labelled",
        "lines",
        "loading",
        "planted",
        "watching",
    )
]
