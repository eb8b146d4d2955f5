"""Parquet files, a batch of rows at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import shortened
from burstline_indexer.core.values import plain_value
from burstline_indexer.readers import limits
from burstline_indexer.readers.compression import BLOCK_BYTES, damaged
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.rows import Advance, InputTable, Rejected, Rows, row_of

# The control character tells it from a CSV file whose first column is called PAR1.
PARQUET_MAGIC = re.compile(rb"PAR[1E].{0,60}[\x00-\x08\x15]", re.DOTALL)
BATCH_ROWS = 500
_PANDAS_INDEX = "__index_level_0__"


def parquet_table(file: InputFile) -> InputTable:
    partition = _partition_of(file)
    from_path = f", with {', '.join(partition)} from its path" if partition else ""
    return InputTable(file.name, f"Parquet{from_path}", partial(_rows, file, partition))


@contextmanager
def open_parquet(file: InputFile, **options: Any) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with file.open() as stream:
            yield ParquetFile(
                stream,
                buffer_size=BLOCK_BYTES,  # Without it, a whole row group is held.
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",  # Nanoseconds would wrap round before 1678.
                page_checksum_verification=True,
                **options,
            )
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if re.search("(?:en|de)crypt", str(error), re.IGNORECASE):
            hint = "Export it again without encryption."
            raise UsageError(f"{file.name} is encrypted.", hint=hint) from error
        raise damaged(file.name, "Parquet file", shortened(str(error), 200)) from error


def batches_of(parquet: Any) -> Iterator[Any]:
    for group in range(parquet.num_row_groups):
        yield from parquet.iter_batches(BATCH_ROWS, row_groups=[group], use_threads=False)


def _partition_of(file: InputFile) -> dict[str, str]:
    """Spark and Hive keep some columns only in folder names, such as day=2024-03-01."""
    folders = (re.fullmatch(r"(\w+)=(.*)", part) for part in PurePath(file.name).parent.parts)
    return {
        found[1]: unquote(found[2])
        for found in folders
        if found and found[2] != "__HIVE_DEFAULT_PARTITION__"
    }


def _rows(file: InputFile, partition: dict[str, str], advance: Advance) -> Rows:
    number = reported_bytes = 0
    with open_parquet(file) as parquet:
        schema = _readable_schema(parquet)
        has_bytes = "binary" in str(schema.types)
        for batch in batches_of(parquet):
            may_be_too_large = batch.nbytes > limits.MAX_RECORD_CHARS
            for record in _records(batch.rename_columns(schema.names).cast(schema, safe=False)):
                number += 1
                if isinstance(record, str):
                    yield Rejected(number, f"a value cannot be read: {record}", None)
                elif may_be_too_large and len(str(record)) > limits.MAX_RECORD_CHARS:
                    raise limits.record_too_large(file.name, number)
                else:
                    yield row_of(number, partition | (_decoded(record) if has_bytes else record))
            read_bytes = file.size * number // max(parquet.metadata.num_rows, number, 1)
            advance(read_bytes - reported_bytes)
            reported_bytes = read_bytes


def _records(batch: Any) -> list[dict[str, Any] | str]:
    """Each row, or why Python cannot hold it, as with a year past 9999."""
    try:
        records: list[dict[str, Any] | str] = batch.to_pylist(maps_as_pydicts="strict")
    except (OverflowError, ValueError, KeyError, TypeError) as error:
        if len(batch) == 1:
            return [str(error)]
        return [record for row in range(len(batch)) for record in _records(batch.slice(row, 1))]
    return records


def _decoded(value: Any) -> Any:
    """Older writers do not mark their text as text."""
    if isinstance(value, dict):
        return {_decoded(key): _decoded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_decoded, value))
    return plain_value(value) if isinstance(value, bytes) else value


def _readable_schema(parquet: Any) -> Any:
    import pyarrow as pa

    names = parquet.schema_arrow.names
    if len(set(names)) < len(names):
        raise pa.ArrowInvalid("two columns have the same name")
    # Spark writes instants as INT96, which has no mark for UTC.
    is_utc = any(column.physical_type == "INT96" for column in parquet.schema)
    return pa.schema(
        (
            "index" if field.name == _PANDAS_INDEX and "index" not in names else field.name,
            _readable_type(field.type, is_utc),
        )
        for field in parquet.schema_arrow
    )


def _readable_type(kind: Any, is_utc: bool) -> Any:
    """The type with its times in units that Python holds, at every depth."""
    import pyarrow as pa

    if pa.types.is_timestamp(kind):
        unit = "us" if kind.unit == "ns" else kind.unit
        return pa.timestamp(unit, "UTC" if kind.tz or is_utc else None)
    if pa.types.is_date(kind):  # As text it is a day; a `date` would be a local midnight.
        return pa.string()
    if kind in (pa.time64("ns"), pa.duration("ns")):
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
    if pa.types.is_struct(kind):
        return pa.struct((each.name, _readable_type(each.type, is_utc)) for each in kind)
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _readable_type(kind.item_type, is_utc))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_readable_type(kind.value_type, is_utc))
    return kind
