"""What the indexer refuses to read. All of it lies far above real use."""

from burstline_indexer.errors import UsageError

MAX_RECORD_CHARS = 10_000_000
MAX_NESTING = 64
MAX_EXPANSION = 500  # Unpacked bytes per packed byte,
FREE_EXPANSION_BYTES = 32 * 2**20  # once this much has been unpacked.
MAX_WORKBOOK_BYTES = 2**30  # Unpacked.
MAX_SHEET_CELLS = 50_000_000

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"


def record_too_large(name: str, line: int) -> UsageError:
    return UsageError(
        f"{name}, line {line}: a record is past the limit of {MAX_RECORD_CHARS:,} characters.",
        hint="Shorten, split or remove that record.",
    )


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes):
        raise UsageError(
            f"{name} unpacks to more than the limit of {MAX_EXPANSION} times its size.",
            hint="If you trust the file, unpack it and load the result.",
        )
