"""Size limits on input files, against decompression bombs. All lie far above real use."""

from burstline_indexer.core.errors import UsageError

MAX_RECORD_CHARS = 10_000_000
MAX_NESTING = 64
MAX_EXPANSION = 500  # Unpacked bytes per packed byte,
FREE_EXPANSION_BYTES = 32 * 2**20  # once this much has been unpacked.
MAX_RECORDS_PER_BYTE = 5  # Of a packed file,
FREE_RECORDS = 500_000  # once it has this many. Real logs have less than one.
MAX_PACKING = 3  # Archives inside each other, and likewise layers of compression.
MAX_TABLE_WIDTH = 20_000  # A spreadsheet ends at 16,384 columns.
MAX_WORKBOOK_BYTES = 2**30  # Unpacked, with each shared string written out wherever it is used.
MAX_SHEET_CELLS = 50_000_000  # From A1 to the last row and column.
MAX_CELLS_PER_VALUE = 100  # Likewise counted,
FREE_SHEET_CELLS = 2_000_000  # once there are this many.

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
_UNPACK_HINT = "If you trust the file, unpack it, or export it as CSV, and load the result."


def record_too_large(name: str, line: int) -> UsageError:
    return UsageError(
        f"{name}, line {line}: a record is past the limit of {MAX_RECORD_CHARS:,} characters.",
        hint="Shorten, split or remove that record.",
    )


def too_wide(name: str) -> UsageError:
    return UsageError(
        f"{name} is past the limit of {MAX_TABLE_WIDTH:,} columns.",
        hint="Export only the columns that you need, with one row for each article.",
    )


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes):
        raise _unpacks_past(name, f"{MAX_EXPANSION} times its size")


def check_packing(name: str, depth: int) -> None:
    if depth > MAX_PACKING:
        raise UsageError(
            f"{name} is packed more than the limit of {MAX_PACKING} levels deep.", hint=_UNPACK_HINT
        )


class Allowance:
    """What one packed file may unpack to, with all of its members together."""

    def __init__(self, name: str, packed_bytes: int) -> None:
        self._name = name
        self._packed_bytes = packed_bytes
        self._unpacked_bytes = self._records = 0

    def add_bytes(self, count: int) -> None:
        self._unpacked_bytes += count
        check_expansion(self._name, self._packed_bytes, self._unpacked_bytes)

    def add_records(self, count: int) -> None:
        self._records += count
        if self._records > max(FREE_RECORDS, MAX_RECORDS_PER_BYTE * self._packed_bytes):
            raise _unpacks_past(self._name, f"{MAX_RECORDS_PER_BYTE} rows for each byte")


def _unpacks_past(name: str, limit: str) -> UsageError:
    return UsageError(f"{name} unpacks to more than the limit of {limit}.", hint=_UNPACK_HINT)
