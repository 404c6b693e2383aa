"""The records of a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchbuild.core.errors import UserError
from benchbuild.sources.io.limits import check_bytes, check_shape
from benchbuild.sources.tables.json_rows import Records, parse_json


@contextmanager
def open_parquet(source: Path | bytes, name: str) -> Iterator[Any]:
    """pyarrow's ParquetFile. Damage that shows while it is read is reported too."""
    import pyarrow
    import pyarrow.parquet

    opened = source if isinstance(source, Path) else pyarrow.BufferReader(source)
    try:
        with pyarrow.parquet.ParquetFile(opened) as file:
            yield file
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"{name}: cannot be read as Parquet ({error})") from error


def read_parquet(name: str, data: bytes) -> tuple[Records, dict[str, list[str]]]:
    """All records, and the class names that Hugging Face `datasets` has stored for each column."""
    with open_parquet(data, name) as file:
        about = file.metadata
        check_shape(name, about.num_rows, about.num_rows * about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), name)
        records = list(enumerate(file.read().to_pylist(), 1))
        described = (about.metadata or {}).get(b"huggingface", b"{}").decode()
    features = parse_json(name, described).get("info", {}).get("features", {})
    return records, {column: spec["names"] for column, spec in features.items() if "names" in spec}
