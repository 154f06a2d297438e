"""Turns what users hold in memory into a table and pictures. The C++ reads those as it reads a CSV file."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from fieldmark.errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray

    from fieldmark._pictures import Pictures

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "FilePath | pd.DataFrame | ArrayLike | Iterable[object]"
Labels: TypeAlias = "Iterable[object]"


@dataclass(frozen=True)
class Held:
    name: str  # For messages.
    columns: dict[str, list[str]]
    rows: int
    pictures: list[Pictures] = field(default_factory=list)
    vectors: NDArray[np.float32] | None = None


def is_path(data: object) -> TypeGuard[FilePath]:
    return isinstance(data, str | os.PathLike)


def is_frame(data: object) -> TypeGuard[pd.DataFrame]:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def source_of(data: Data, labels: Labels | None, options: dict[str, Any]) -> FilePath | Held:
    """DATA for a job. An array of vectors also goes into `options`, as the features."""
    if is_path(data):
        if labels is not None:
            raise UsageError("labels are for data in memory; a folder or a CSV file has its own")
        return data
    held = held_of(data, labels, options)
    if held.vectors is not None:
        if options.get("features") is not None:
            raise UsageError("the data is an array of vectors, so `features` cannot be given too")
        options["features"] = held.vectors
    return held


def held_of(data: Data, labels: Labels | None, options: dict[str, Any]) -> Held:
    """Takes `path_column` out of `options` where it names a column of images."""
    if is_path(labels):
        raise UsageError("labels must have a label for each row; `label_column` names a column")
    if is_frame(data):
        return _from_frame(data, labels, options)
    if getattr(data, "ndim", 0) >= 2:
        return _from_array(data, labels)
    if is_path(data) or not isinstance(data, Iterable) or isinstance(data, bytes):
        raise TypeError(f"data must be a frame, an array, or a list of paths or images, not {data!r:.60}")
    entries = list(data)
    if entries and all(is_path(entry) or _is_missing(entry) for entry in entries):
        return Held("the list of paths", _table({"path": entries}, labels, len(entries)), len(entries))
    return Held("the list of images", _table({}, labels, len(entries)), len(entries), _pictures(entries))


def vectors_of(vectors: ArrayLike) -> NDArray[np.float32]:
    """The array itself, if it is float32 in C order."""
    import numpy as np

    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(vectors, dtype=np.float32)
    if array.ndim != 2:
        raise UsageError(f"vectors must have a row each, but the array has the shape {array.shape}")
    return array


def _from_array(data: Any, labels: Labels | None) -> Held:
    import numpy as np

    from fieldmark._pictures import stack_of

    array = np.asarray(data)
    if array.dtype.kind in "OU" and array.shape[1:] == (1,):
        return held_of(array[:, 0], labels, {})
    table = _table({}, labels, len(array))
    if array.ndim == 2:
        return Held("the array", table, len(array), vectors=vectors_of(array))
    return Held("the array", table, len(array), [stack_of(array)])


def _from_frame(frame: pd.DataFrame, labels: Labels | None, options: dict[str, Any]) -> Held:
    columns = {str(name): column for name, column in frame.items()}
    if len(columns) < frame.shape[1]:
        raise UsageError("two columns of the frame have the same name")
    images = [name for name, column in columns.items() if len(column) and is_image(column.iloc[0])]
    chosen = options.get("path_column") or None
    if chosen is None and len(images) > 1:
        raise UsageError(f"the columns {images} all hold images; name one with `path_column`")
    pictures = []
    if images and (chosen is None or chosen in images):
        pictures = _pictures(list(columns[options.pop("path_column", None) or images[0]]))
    # Other objects would have no text that a later job could use.
    cells = {name: _plain(column) for name, column in columns.items() if name not in images}
    return Held("the data frame", _table(cells, labels, len(frame)), len(frame), pictures)


def is_image(cell: object) -> bool:
    return (
        isinstance(cell, bytes)
        or (isinstance(cell, dict) and "bytes" in cell)
        or hasattr(cell, "getbands")
        or getattr(cell, "ndim", 0) >= 2
    )


def _is_missing(cell: object) -> bool:
    if isinstance(cell, str):
        return False
    pandas = sys.modules.get("pandas")
    is_na = pandas is not None and (cell is pandas.NA or cell is pandas.NaT)
    return cell is None or is_na or (isinstance(cell, float) and cell != cell)


def _pictures(images: Sequence[object]) -> list[Pictures]:
    from fieldmark._pictures import pictures_of

    # An empty file is skipped and listed, as a row with no path is.
    return [b"" if _is_missing(image) else pictures_of(image) for image in images]


def label_texts(labels: Labels) -> list[str]:
    """A missing label is empty."""
    plain = _plain(labels)
    if any(isinstance(label, list) for label in plain):
        raise UsageError("labels must be one-dimensional, with a label for each row")
    return [_text(label) for label in plain]


def _plain(cells: Any) -> list[Any]:
    """Arrays, columns and tensors as Python's own values."""
    plain = cells.tolist() if hasattr(cells, "tolist") else list(cells)
    # pandas makes floats of whole numbers once one is missing, but the class 1 is not called 1.0.
    if all(isinstance(cell, float) and (cell != cell or cell.is_integer()) for cell in plain):
        return [int(cell) if cell == cell else None for cell in plain]
    return plain


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    return "" if _is_missing(cell) else os.fspath(cell) if is_path(cell) else str(cell)


def _table(columns: dict[str, Any], labels: Labels | None, rows: int) -> dict[str, list[str]]:
    if rows == 0:
        raise UsageError("the data has no rows")
    texts = {name: [_text(cell) for cell in cells] for name, cells in columns.items()}
    if labels is not None:
        if "label" in texts:
            raise UsageError('labels are given, but the frame has a column "label" too')
        texts["label"] = label_texts(labels)
        if len(texts["label"]) != rows:
            raise UsageError(f"there are {len(texts['label'])} labels for {rows} rows")
    return texts
