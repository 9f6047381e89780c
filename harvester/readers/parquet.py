"""Parquet: a document for each row if a column holds text, as with JSON, and otherwise a table."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from io import SEEK_END
from itertools import chain

import pyarrow
from pyarrow.parquet import ParquetFile

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers import limits
from harvester.readers.containers import Part, seekable
from harvester.readers.options import ReadOptions
from harvester.readers.records import has_text_field, read_record
from harvester.readers.shares import Deferred
from harvester.readers.sheets import record_sheet
from harvester.readers.spreadsheet import read_sheet

_BATCH_ROWS = 1024
_BATCH_BYTES = 128 * limits.MEGABYTE  # even if every row repeats the longest value that its group could hold
_VALUE_BYTES = 4  # what a value costs in memory, however few bits it takes in the file


def read(part: Part, options: ReadOptions) -> Iterator[Deferred | Document | Skipped]:
    rows = read_rows(part)
    if (first := next(rows, None)) is None:
        return
    rows = chain([first], rows)
    if options.text_field or has_text_field(first):
        yield from (partial(_read_row, part.source, number, row, options) for number, row in enumerate(rows, 1))
    else:
        yield from read_sheet(record_sheet(part.source, rows), None)


def _read_row(source: str, number: int, row: dict[str, object], options: ReadOptions) -> list[Document | Skipped]:
    if any(isinstance(value, str) and len(value) > limits.LARGEST_DOCUMENT for value in row.values()):
        return [Skipped(f"{source}#{number}", str(limits.too_large(limits.LARGEST_DOCUMENT)))]
    return read_record(source, number, row, options)


def read_rows(part: Part) -> Iterator[dict[str, object]]:
    """Yield each row as JSON would hold it."""
    stream = seekable(part.stream)
    allowance = limits.unpacked_allowance(stream.seek(0, SEEK_END))
    try:
        for batch in _batches(ParquetFile(stream, buffer_size=limits.MEGABYTE, pre_buffer=False), allowance):
            if (allowance := allowance - batch.nbytes) < 0:
                raise limits.too_compressed()
            for row in batch.to_pylist():
                yield {name: _plain(value) for name, value in row.items() if not name.startswith("__index_level_")}
    except (pyarrow.ArrowException, ValueError, OverflowError, RecursionError) as error:
        raise SourceError(f"it is a damaged Parquet file ({error})") from error


def _batches(file: ParquetFile, allowance: int) -> Iterator[pyarrow.RecordBatch]:
    if file.metadata.num_columns > limits.MOST_COLUMNS:
        raise limits.too_many(limits.MOST_COLUMNS, "columns")
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        # The columns could tell more, but asking a damaged one makes pyarrow end the process.
        if group.total_byte_size + _VALUE_BYTES * group.num_rows * group.num_columns > allowance:
            raise limits.too_compressed()
        size = min(max(_BATCH_BYTES // max(group.total_byte_size, 1), 1), _BATCH_ROWS)
        yield from file.iter_batches(size, [number], use_threads=False)


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else value
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, bytes):  # text from an old writer, or a picture
        return None if b"\0" in value else value.decode(errors="replace")
    return str(value)
