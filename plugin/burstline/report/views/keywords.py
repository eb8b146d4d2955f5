"""The report of `keywords`."""

import msgspec

from burstline.keywords.weights import Keywords
from burstline.report.document import Report, Section, Table


def keywords_report(found: Keywords) -> Report:
    rows = [[topic.label, f"{topic.documents:,}", topic.query] for topic in found.topics]
    notes = list(found.notes)
    if wordless := sum(not topic.keywords for topic in found.topics):
        notes.append(f"Labels with no word that sets them apart have an empty query: {wordless:,}.")
    return Report(
        sections=[
            Section(table=Table(("Label", "Documents", "Query"), rows, frozenset({"Documents"})))
        ],
        data=lambda: found,
        records=lambda: msgspec.to_builtins(found.topics),
        fields=("label", "documents", "query"),
        warnings=[f"Note: {note}" for note in notes],
    )
