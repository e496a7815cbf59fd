"""Parquet files, held to the limits by what they unpack to."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.limits import MAX_BYTES, check_size

SUFFIXES = (".parquet", ".pq")


def parquet_frame(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """The table, and notes on how it was read."""
    try:
        with parquet.ParquetFile(path) as file:
            nested = [each.name for each in file.schema_arrow if pa.types.is_nested(each.type)]
            flat = [name for name in file.schema_arrow.names if name not in nested]
            check_size(path.name, rows=file.metadata.num_rows, columns=len(flat))
            _check_unpacked_size(path, file.metadata, set(flat))
            frame = file.read(flat if nested else None, use_pandas_metadata=True).to_pandas()
    except MemoryError as error:
        raise FoldwiseError(f"{path.name} does not fit in this machine's free memory.") from error
    except pa.ArrowException as error:
        raise FoldwiseError(
            f"{path.name} cannot be read as Parquet ({str(error).rstrip('.')}). If it is truncated, copy or "
            "export it again."
        ) from error
    return frame, [f"The column '{name}' holds lists or records, and was not read." for name in nested]


def _check_unpacked_size(path: Path, metadata: Any, names: set[str]) -> None:
    """The stated sizes count a repeated text once, so texts that could be too much are measured."""
    size, repeating = 0, []
    for place in range(metadata.num_columns):
        column = metadata.schema.column(place)
        if column.path not in names:
            continue
        chunks = [metadata.row_group(group).column(place) for group in range(metadata.num_row_groups)]
        encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
        stated = [chunk.total_uncompressed_size for chunk in chunks]
        size += max(sum(stated), max(column.length, 0) * metadata.num_rows)
        if column.physical_type == "BYTE_ARRAY" and encodings - {"PLAIN", "RLE", "BIT_PACKED"}:
            repeating.append((column.path, max(stated), any("DELTA" in each for each in encodings)))
    check_size(path.name, unpacked=size)
    # No text is longer than the chunk that holds it.
    if size + metadata.num_rows * sum(longest for _, longest, _ in repeating) <= MAX_BYTES:
        return
    size = 0
    for name, longest, is_delta in repeating:
        with parquet.ParquetFile(path, metadata=metadata, read_dictionary=[] if is_delta else [name]) as file:
            rows = max(MAX_BYTES // 20 // longest, 1) if is_delta else 2**18
            for batch in file.iter_batches(rows, columns=[name], use_threads=False):
                size += _text_bytes(batch.column(0))
                check_size(path.name, unpacked=size)


def _text_bytes(texts: Any) -> int:
    if not pa.types.is_dictionary(texts.type):
        return int(texts.nbytes)
    return compute.sum(compute.binary_length(texts.dictionary).take(texts.indices)).as_py() or 0
