"""Data in memory, as tables: a pandas DataFrame, or a Dataset or DatasetDict of `datasets`."""

import sys
from typing import TYPE_CHECKING, Any, Union

from benchbuild.core.errors import UserError
from benchbuild.sources.tables.reading import Table, column_key, from_records

if TYPE_CHECKING:
    import datasets
    import pandas

Frame = Union["pandas.DataFrame", "datasets.Dataset", "datasets.DatasetDict"]


def is_frame(value: object) -> bool:
    return _is_a(value, "pandas", "DataFrame") or any(
        _is_a(value, "datasets", name) for name in ("Dataset", "DatasetDict")
    )


def _is_a(value: object, package: str, name: str) -> bool:
    """Both packages are slow to import, and whoever has such a value has imported them."""
    return package in sys.modules and isinstance(value, getattr(sys.modules[package], name))


def read_frame(frame: Frame, name: str) -> list[Table]:
    """A DatasetDict gives one table for each of its splits."""
    if _is_a(frame, "pandas", "DataFrame"):
        return [_read_data_frame(frame, name)]
    if isinstance(frame, dict):
        return [_read_dataset(part, f"{name}, {key}", str(key)) for key, part in frame.items()]
    return [_read_dataset(frame, name)]


def _read_dataset(dataset: Any, name: str, split: str = "") -> Table:
    from datasets import ClassLabel

    class_names = {
        column: feature.names
        for column, feature in dataset.features.items()
        if isinstance(feature, ClassLabel)
    }
    return from_records(name, list(enumerate(dataset.to_list(), 1)), split, class_names)


def _read_data_frame(frame: Any, name: str) -> Table:
    import numpy as np

    if levels := [n for n in frame.index.names if n is not None and n not in frame.columns]:
        frame = frame.reset_index(levels)  # as after set_index("id")
    columns = [str(column) for column in frame.columns]
    keys = [column_key(column) for column in columns]
    if repeated := [key for key in keys if key and keys.count(key) > 1]:
        raise UserError(f'{name}: two columns are called "{repeated[0]}". Rename one.')
    records = []
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        cells = [c.tolist() if isinstance(c, np.ndarray | np.generic) else c for c in row]
        records.append(dict(zip(columns, cells, strict=True)))
    return from_records(name, list(enumerate(records, 1)))
