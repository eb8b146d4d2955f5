"""How much a Parquet file unpacks to, found before its repeated values are written out."""

from collections.abc import Iterator
from typing import Any

from burstline_indexer.readers import limits
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.parquet import BATCH_ROWS, batches_of, open_parquet


def check_parquet(file: InputFile, allowance: limits.Allowance) -> None:
    """Read every page once, to find a bomb or damage before anything is written."""
    with open_parquet(file) as parquet:
        if parquet.metadata.num_columns > limits.MAX_TABLE_WIDTH:
            raise limits.too_wide(file.name)
        coded = _check_footer(parquet, allowance)
    with open_parquet(file, read_dictionary=sorted({column for _, column in coded})) as parquet:
        for group, column in coded:
            for size in _coded_bytes(parquet, group, column):
                allowance.add_bytes(size)
    with open_parquet(file) as parquet:
        unpacked_bytes = 0
        for batch in batches_of(parquet):
            unpacked_bytes += batch.nbytes
            limits.check_expansion(file.name, file.size, unpacked_bytes)


def _check_footer(parquet: Any, allowance: limits.Allowance) -> list[tuple[int, int]]:
    """Count the sizes that the file states. Returns each row group and column of coded text."""
    coded = []
    for number in range(parquet.num_row_groups):
        # Reading no rows raises an error for a damaged footer, where `column` aborts the process.
        next(parquet.reader.iter_batches(0, [number], use_threads=False), None)
        group = parquet.metadata.row_group(number)
        allowance.add_records(max(group.num_rows, 0))
        for column in range(group.num_columns):
            chunk = group.column(column)
            # A run of equal values takes a few bytes in the file, however long it is.
            allowance.add_bytes(max(chunk.total_uncompressed_size, chunk.num_values, 0))
            kinds = " ".join(chunk.encodings)
            # The library cannot read text as a dictionary once it has turned to deltas.
            is_coded = "DICTIONARY" in kinds and "DELTA" not in kinds
            if is_coded and chunk.physical_type == "BYTE_ARRAY":
                coded.append((number, column))
    return coded


def _coded_bytes(parquet: Any, group: int, column: int) -> Iterator[int]:
    """The size of each batch, with a string of the dictionary counted wherever it is used."""
    import pyarrow as pa
    from pyarrow import compute

    entries = 0
    for batch in parquet.reader.iter_batches(BATCH_ROWS, [group], [column], use_threads=False):
        array = batch.column(0)
        while pa.types.is_nested(array.type):
            array = array.field(0) if pa.types.is_struct(array.type) else array.values
        # A dictionary that grows means that the rest is plain text, which the footer counts.
        if not pa.types.is_dictionary(array.type) or 0 < entries < len(array.dictionary):
            return
        entries = len(array.dictionary)
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        yield compute.sum(lengths).as_py() or 0
