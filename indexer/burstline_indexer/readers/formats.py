"""Files to tables of rows. The format is told from the content, so a name may mislead or lack."""

from burstline_indexer.readers.delimited import delimited_table
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.json_tables import json_table
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import InputTable
from burstline_indexer.readers.text import TextFile, check_packed, detect_encoding, first_bytes
from burstline_indexer.readers.workbook import ZIP_MAGIC, workbook_tables


def tables_in(file: InputFile, options: LoadOptions) -> list[InputTable]:
    check_packed(file)
    if first_bytes(file, len(ZIP_MAGIC)) == ZIP_MAGIC:
        return workbook_tables(file, options.sheet)
    text = TextFile(file, detect_encoding(file, options.encoding))
    table = None if options.separator else json_table(text)
    return [table or delimited_table(text, options.separator)]
